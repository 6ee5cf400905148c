"""A system that joined after the launch."""

from dataclasses import replace

import pytest

from adjudication.evidence.checks.committed import check_key
from adjudication.evidence.package import Differs
from adjudication.evidence.writing import gather_evidence
from adjudication.exports.report_json import json_of
from adjudication.lifecycle.closing import lock_study, unblind_study
from adjudication.publishing.site_pages import leaderboard
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.tables import LateSystems
from cases.models import Study
from frontend.reporting.reports import as_page
from reviews.batches.creation import create_batch
from reviews.setup.additions import add_answers
from tests.adjudication.report.studies import ACCURACY, PREFERENCE, simulate
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    at_random,
    coordinator,
    finish,
    key_holder,
    open_study,
    sweep,
)


def report_with(late, **facts):
    study = simulate({"A": 1, "B": -1, "Late": 3}, 40, (PREFERENCE, ACCURACY))
    return compute_report(replace(study.snapshot(**facts), late_systems=late))


def test_its_comparisons_are_outside_the_family_and_name_no_winner():
    report = report_with(LateSystems(1, ("Late",)))
    for question in report.questions:
        results = question.results
        assert (results.winner, results.family_size) == ("A", 2)
        assert {s.name: s.rank for s in results.systems} == {"Late": None, "A": (1, 1), "B": (2, 2)}
        assert [pair.late for pair in results.comparisons] == [True, True, False]
        assert results.comparisons[2].p_holm <= 2 * results.comparisons[2].p
    assert [row.rank for row in report.details[0].bias.systems] == [None, (1, 1), (2, 2)]
    assert [row["rank"] for row in leaderboard(report).tables[0].rows] == ["joined late", "1", "2"]
    assert "Joined after the launch: Late." in as_page(report)
    assert "A ranks first among the systems of the launch" in as_page(report)


def test_a_coded_report_treats_every_code_alike():
    report = report_with(LateSystems(1), state="locked", systems_shown="codes")
    results = report.question("preference").results
    assert (results.winner, results.late, results.family_size) == (None, (), 6)
    assert '"late": true' not in json_of(report)
    assert "1 system joined after the launch" in as_page(report)


@pytest.mark.django_db
def test_it_is_counted_at_the_lock_named_at_unblinding_and_checked_by_verify():
    study = open_study(answer_file(2))
    add_answers(study, None, answer_file(2, SYSTEMS[:3]))
    sweep("cases")
    create_batch(study, None, 2)
    sweep("reviews")
    finish(study, at_random())
    assert take_snapshot(study, None).late_systems == LateSystems()
    lock_study(study, coordinator(study), "The test stops here.", signed_in_freshly=True)
    assert take_snapshot(study, None).late_systems == LateSystems(1)
    unblind_study(key_holder(study), signed_in_freshly=True)
    evidence = gather_evidence(Study.objects.get(), None)
    assert evidence.snapshot.late_systems == LateSystems(1, (SYSTEMS[2],))
    assert check_key(evidence)
    hushed = replace(evidence.snapshot, late_systems=LateSystems())
    with pytest.raises(Differs, match="late systems"):
        check_key(replace(evidence, snapshot=hushed))
