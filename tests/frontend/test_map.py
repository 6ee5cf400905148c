"""The map, a system's page and a study's purpose, through pages, commands and the API."""

import csv
import io
import json
from html import unescape

import pytest
from django.core.management import call_command

from adjudication.lifecycle.closing import unlock_study
from adjudication.lifecycle.retiring import archive_study, delete_study
from adjudication.rounds.beginning import begin_round
from adjudication.rounds.comparing.studies import compare_studies
from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases.membership.members import Role, add_member
from cases.models import Study
from frontend.reporting import maps, reports
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import copy_study
from reviews.setup.launch import launch
from reviews.setup.purposes import placing_of, restate, with_placing
from tests.frontend.api.calls import Program
from tests.support.built_once import built_once
from tests.support.rounds import CASES, first_round, next_draft, rating, review_to_the_end, text
from tests.support.studies import close, coordinator, sign_in

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("second", "data_folder")]
OWN, NOTES = "=Triage <b>at night</b>", "Clinical Note Generation"


@built_once
def two_rounds():
    """A third of the answers gain a point, and the panel has grown a point kinder."""
    first = first_round()
    sign_in(coordinator(first))
    better = {f"c{n}": text(3 + n % 2) for n in range(0, CASES, 3)}
    study = launch(next_draft(first, better, name="Newer", title="The second"))
    review_to_the_end(study, rating(kindness=1))
    close(study)
    restate(first, None, OWN, "retrospective")
    restate(study, None, "clinical-note generation", None)
    maps.seen_by(None)
    return Study.objects.get(pk=study.pk)


@pytest.fixture
def second():
    return two_rounds()


def printed(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def cells_of(found):
    return {(s["name"], c["purpose"]): c for s in found["systems"] for c in s["cells"]}


def everything_shown(member):
    client, program = sign_in(member), Program(member)
    own = f"/studies/{member.study.slug}/compare/"
    pages = "/map/", "/map.html", "/map.csv", own, f"{own}?system=Old", f"{own}?system=Newer"
    replies = [
        *map(client.get, pages),
        *(program.send("get", f"map{end}") for end in ("", "/html", "/csv")),
    ]
    assert {reply.status_code for reply in replies} == {200}
    return unescape("".join(reply.text for reply in replies))


def test_cells_give_a_studys_mean_and_a_rounds_lead_from_the_kept_reports(second, monkeypatch):
    monkeypatch.delattr(reports, "compute_report")
    page_one = json.loads(second.stored_report.json)
    cells = cells_of(json.loads(printed("map", "--json")))
    [old], [new] = cells["Old", OWN]["results"], cells["Newer", NOTES]["results"]
    assert old["figure"]["estimate"]["value"] == pytest.approx((23 * 2 + 22 * 3) / 45)
    assert (old["cases"], old["rung"], old["severe_cases"]) == (45, "retrospective", 3)
    assert (new["verdict"], new["figure"]["measure"]) == ("accepted", "Lead over Old")
    lead = new["figure"]["estimate"]
    assert lead == page_one["acceptance"]["terms"][0]["found"]
    assert 0 < lead["value"] < 1  # Between the reviewed answers' means, it is 1.
    assert (new["severe_cases"], new["new_severe_cases"]) == (2, 0)  # It mended one of three.
    assert (new["drift"]["estimate"]["value"], new["rung"]) == (1, "")
    assert (cells["Newer", OWN]["status"], cells["Newer", OWN]["tested_as"]) == (
        "out_of_date",
        "Old",
    )
    assert cells["Old", NOTES]["status"] == "untested"  # The round's means are no fair sample.
    assert "Out of date | Last tested as Old" in printed("map")


def test_the_files_stand_alone_and_keep_text_as_text(second, tmp_path):
    for name in ("map.csv", "map.csv", "map.html"):
        printed("map", "--out", tmp_path / name)
    rows = [*csv.DictReader((tmp_path / "map.csv").read_text("utf-8-sig").splitlines())]
    assert len(rows) == 2 * 6
    assert {row["status"] for row in rows if row["purpose"] == f"'{OWN}"} == {
        "tested",
        "out_of_date",
    }
    page = (tmp_path / "map.html").read_text()
    assert "&lt;b&gt;at night" in page
    assert not any(each in page for each in ("href=", "src=", "<b>"))


def test_nobody_is_shown_a_study_that_they_cannot_open(second):
    first = second.round.earlier
    of_first = ("at night", "Out of date", "retrospective", f"{first.slug}/", f"({first.slug})")
    of_second = ("Newer", "The second", "Accepted", second.slug)
    assert all(each in everything_shown(coordinator(second)) for each in of_first + of_second)

    for study, other, hidden in ((first, second, of_second), (second, first, of_first)):
        observer = add_member(study, "Own", Role.OBSERVER)
        sign_in(observer)
        observer.refresh_from_db()
        elsewhere = add_member(other, "Other", Role.OBSERVER, user=observer.user)
        for change in (
            {"observes": False, "reviews": True},
            {"observes": True, "removed_at": other.locked_at},
        ):
            elsewhere.change(**change)
            shown = everything_shown(observer)
            looks = AuditEntry.objects.filter(action="key.names_shown")
            assert looks.filter(study_id=study.pk, member_id=observer.pk).exists()
            assert not looks.filter(member_id=elsewhere.pk).exists()
            assert [each for each in hidden if each in shown] == []
            assert f"/studies/{study.slug}/report/" in shown


def test_a_study_leaves_the_map_when_it_is_unlocked_or_deleted(second):
    def names():
        return [each["name"] for each in json.loads(printed("map", "--json"))["systems"]]

    first = second.round.earlier
    unlock_study(second, None, "A mistake.")
    archive_study(first, None)
    assert names() == ["Old"]
    delete_study(first, None, first.slug)
    assert names() == []


def test_after_an_upgrade_the_map_says_what_it_waits_for_and_gives_no_file(second, monkeypatch):
    monkeypatch.setattr(reports, "edition", lambda: "newer")
    monkeypatch.setattr(maps, "_MOST_BUILT_IN_A_REQUEST", 0)
    client, program = sign_in(member := coordinator(second)), Program(member)
    assert "the reports of 2 studies" in client.get("/map/").text
    assert client.get("/map.csv").url == "/map/"
    assert program.send("get", "map/csv").status_code == 409
    reports.finish_build(second.pk)
    assert program.get("map")["awaited"] == [second.round.earlier_slug]


def test_compare_gives_a_rounds_own_result_and_the_drift_apart(second):
    first = second.round.earlier_slug
    found = json.loads(printed("compare", first, second.slug, "--json"))
    [change], [drift] = (table["rows"] for table in found["sections"][0]["tables"])
    assert (found["before"], found["after"], found["verdict"]) == ("Old", "Newer", "accepted")
    assert 0 < change["change"]["value"] < 1 == drift["change"]["value"]  # Side by side, it is 2.
    assert (change["before"]["value"], change["down"]) == (None, 0)
    assert "the panel’s drift, +1.000" in printed("compare", first, second.slug)
    page = sign_in(coordinator(second)).get(f"/studies/{second.slug}/compare/?earlier={first}")
    assert "Its verdict: accepted." in page.text
    with pytest.raises(Refusal, match="only be the later study"):
        compare_studies(second.slug, first, None, "", "")


def test_a_finished_study_states_its_purpose_beside_its_protocol(second, tmp_path):
    client, home = sign_in(coordinator(second)), f"/studies/{second.slug}/"
    printed("purpose", second.slug, "--purpose", "")
    assert f"{home}purpose/" in client.get(home).text
    assert "Purpose not stated" in client.get("/map/").text
    client.post(f"{home}purpose/", {"purpose": "administration & workflow", "rung": "static"})
    Program(coordinator(second)).ask("patch", f"studies/{second.slug}/purpose", {"rung": "pilot"})
    stated = ("Administration and Workflow", "pilot")
    assert placing_of(second) == stated
    assert AuditEntry.objects.filter(study_id=second.pk, action="purpose.restated").count() == 4
    assert Study.objects.get(pk=second.pk).protocol == second.protocol
    printed("export", second.slug, "--format", "bundle", "--out", tmp_path / "b.zip")
    assert "Every figure" in printed("verify", tmp_path / "b.zip")
    assert placing_of(copy_study(second, None).study) == stated
    assert placing_of(begin_round(second, None, "Newer")) == stated


def test_a_new_study_takes_its_purpose_and_one_without_is_written_as_before():
    slug = printed("create", "--purpose", NOTES.lower(), "--rung", "static").strip()
    assert printed("purpose", slug) == f"Purpose: {NOTES}\nRung: Static questions\n"
    with pytest.raises(Refusal, match="at most 200"):
        with_placing(protocol := load_protocol("pairwise").protocol, "x" * 201, None)
    assert not {"category", "rung"} & protocol.model_dump()["cards"]["purpose"].keys()
