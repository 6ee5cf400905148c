import io
from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from adjudication.exports.ratings_csv import rating_lines
from adjudication.kept_reports.builds import REPORT, Stage, builds_owed
from adjudication.lifecycle.closing import lock_study, unblind_study
from adjudication.models import StoredReport
from adjudication.snapshot import build
from annotate.audit.models import AuditEntry
from annotate.errors import NotFound
from frontend.management.commands import export
from frontend.reporting import reports
from frontend.reporting.downloads import DOWNLOADS
from tests.adjudication.exports.file_text import text_in
from tests.support.built_once import built_once
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    at_random,
    click,
    close,
    coordinator,
    key_holder,
    open_study,
    reviewers,
    sign_in,
    sweep,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
@built_once
def study():
    study = open_study(answer_file(3), blinding={"interim_looks": True})
    work(reviewers(study)[0], click("a"), limit=1)
    return study


@pytest.fixture
def large(settings):
    settings.LARGE_STUDY_REVIEWS = 1


def page(study, query=""):
    return sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/{query}").text


def audited(action):
    return AuditEntry.objects.filter(action=action)


def test_a_large_report_is_built_in_the_background_and_again_after_a_change(study, large):
    first = page(study)
    assert all(words in first for words in ("Waiting for its turn", 'http-equiv="refresh"'))
    client = sign_in(coordinator(study))
    assert client.get(f"/studies/{study.slug}/export.pdf").url.endswith("/report/")
    sweep("frontend")
    built = page(study)
    assert "1 first review" in built
    assert not any(words in built for words in ("out of date", 'http-equiv="refresh"'))

    work(reviewers(study)[1], click("a"), limit=1)
    assert "Build a new report" in page(study, "?waiting=3")
    assert not builds_owed()
    assert all(words in page(study) for words in ("out of date", "being built", "1 first review"))
    book = b"".join(client.get(f"/studies/{study.slug}/export.xlsx"))
    assert "The study has changed since this report" in text_in(book)
    sweep("frontend")
    assert "2 first reviews" in page(study)


def test_a_report_of_one_state_is_not_shown_in_another_and_each_look_is_audited(study, large):
    lock_study(study, None, "Stopped.")
    page(study)
    sweep("frontend")
    page(study)
    page(study)
    for action in ("key.codes_shown", "report.shown"):
        assert audited(action).filter(member_id=coordinator(study).pk).count() == 2
    assert audited("snapshot.taken").count() == 1
    with pytest.raises(NotFound):
        reports.look(study, reviewers(study)[0])
    unblind_study(key_holder(study), signed_in_freshly=True)
    assert reports.look(study, coordinator(study)).report is None
    sweep("frontend")
    assert SYSTEMS[0] in page(study)


def test_an_interim_look_is_not_kept_and_the_next_report_lists_it(study):
    page(study)
    client = sign_in(coordinator(study))
    shown = client.post(f"/studies/{study.slug}/report/", {"reason": "The board asks."}).text
    assert "shown once" in shown
    assert '"systems_shown": "none"' in StoredReport.objects.get().json
    assert "The board asks." in page(study)
    assert '"systems_shown": "none"' in StoredReport.objects.get().json


def test_an_upgrade_makes_a_report_out_of_date(study, monkeypatch):
    page(study)
    monkeypatch.setattr(reports, "edition", lambda: "newer")
    page(study)
    assert StoredReport.objects.get().edition == "newer"


def test_the_sweep_takes_over_from_a_dead_worker(study, large):
    page(study)
    REPORT.take(study.pk)
    sweep("frontend")
    assert not StoredReport.objects.exists()
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        sweep("frontend")
    assert (StoredReport.objects.count(), REPORT.percent(study.pk)) == (1, None)


def test_a_late_builder_keeps_no_report_and_leaves_its_successors_build(study, large, monkeypatch):
    page(study)
    compute, successors = reports.compute_report, []

    def overtaken(snapshot):
        with time_machine.travel(timezone.now() + timedelta(minutes=6)):
            successors.append(REPORT.take(study.pk))
        return compute(snapshot)

    monkeypatch.setattr(reports, "compute_report", overtaken)
    sweep("frontend")
    assert not StoredReport.objects.exists()
    assert successors[0].lease.get().percent == Stage.COMPUTING


def test_a_build_that_keeps_failing_stops_and_says_so(study, large, monkeypatch):
    page(study)
    monkeypatch.setattr(reports, "compute_report", lambda _: 1 / 0)
    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            sweep("frontend")
    assert not builds_owed()
    assert "could not be built" in page(study, "?waiting=0")
    assert "being built" in page(study)


def test_ratings_read_in_parts_are_those_of_a_whole_snapshot(monkeypatch):
    monkeypatch.setattr(build, "_ITEMS_AT_ONCE", 2)
    planning = {"repeat_share": 0.3, "repeat_distance": 1}
    study = open_study(answer_file(3, SYSTEMS), planning=planning)
    for reviewer in reviewers(study):
        work(reviewer, at_random(), limit=6)
    for step in (lambda _: None, close):
        step(study)
        with build.snapshot_in_parts(study, None) as parts:
            lines = list(rating_lines(parts))
        assert len(lines) > 12
        assert lines == list(rating_lines([build.take_snapshot(study, None)]))


def test_the_command_writes_every_format(study, large, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "open_data_folder", lambda: None)
    close(study)
    for name in DOWNLOADS.keys() - {"reference"}:  # which only another kind of study has
        call_command("export", study.slug, "--format", name, "--out", tmp_path / name)
        named = SYSTEMS[0] in text_in((tmp_path / name).read_bytes())
        assert named == (name not in ("dictionary", "marks", "judges")), name
    errors = io.StringIO()
    with pytest.raises(SystemExit):
        call_command(
            "export", study.slug, "--format", "pdf", "--out", tmp_path / "no/file", stderr=errors
        )
    assert "Cannot write" in errors.getvalue()
