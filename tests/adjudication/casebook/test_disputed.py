"""A coordinator reads disputed items while the study is open."""

import re

import pytest

from adjudication.casebook.disputed import read_dispute, readable_disputes
from adjudication.lifecycle.closing import lock_study, unlock_study
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import NotFound, Refusal
from cases.membership.members import imported_raters
from cases.models import Answer
from frontend.reporting.reports import as_page
from reviews.panel.unblinded_reviewer import join_pilot, may_join_pilot
from tests.adjudication.casebook.studies import reviewed_study
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.support.studies import (
    ADVICE,
    answer_file,
    click,
    close,
    coordinator,
    open_study,
    reviewers,
    sign_in,
    work,
)

pytestmark = pytest.mark.django_db


def test_they_are_blinded_and_the_report_counts_those_that_were_read():
    study = reviewed_study()
    client, root = sign_in(coordinator(study)), f"/studies/{study.slug}/disputed/"
    assert client.get(root).text.count("Read item") == 2  # The third is of a hidden case.
    assert take_snapshot(study, None).history.disputes_read == 0
    pages = " ".join(client.get(f"{root}{turn}/").text for turn in (1, 2, 1))
    for words in ("WHY-2-O", "WHY-2-Z", "Third opinion", "TOO-LATE-4", "I stand by", ADVICE[1]):
        assert words in pages
    assert not re.search(r"CANARY|Certainly|System [A-Z]\b|R-\d{5}|complaint 5", pages)
    assert {client.get(f"{root}{turn}/").status_code for turn in (0, 3, 10**30)} == {404}
    close(study)
    report = compute_report(take_snapshot(study, None))
    assert report.handling.disputes_read == 2
    assert "A coordinator read 2 disputed items, blinded, during the study." in as_page(report)
    assert_evidence_holds(study)


def test_the_sides_of_the_reviews_are_those_of_the_answers_shown():
    study = reviewed_study()
    items = (read_dispute(coordinator(study), turn) for turn in (1, 2))
    [item] = (each for each in items if each.marks)
    assert len(item.marks) == 3
    for mark in item.marks:
        assert ADVICE[1] in item.answers["ab".index(mark.side)][0].html


def test_none_is_shown_after_the_lock_to_a_rater_or_with_a_recalled_answer():
    boss = coordinator(study := reviewed_study())
    Answer.objects.filter(case__label="CASE-CANARY-4").update(recalled=True)
    assert readable_disputes(boss).count() == 1
    lock_study(study, None)
    with pytest.raises(Refusal, match="only while the study is open"):
        read_dispute(boss, 1)
    imported_raters(study, None, [boss.name])
    with pytest.raises(Refusal, match="count as a reviewer"):
        read_dispute(boss, 1)


def test_none_is_shown_once_its_ratings_could_be_looked_up_beside_its_codes():
    boss = coordinator(study := reviewed_study())
    lock_study(study, None)
    unlock_study(study, None, "One more batch.")
    with pytest.raises(Refusal, match="Results by code have been shown"):
        read_dispute(boss, 1)


@pytest.mark.parametrize("reads_first", [True, False])
def test_a_pilot_s_coordinator_either_reads_them_or_rates(reads_first):
    study = open_study(answer_file(1), study={"pilot": True})
    votes = iter(["tie", "both_bad"])
    for reviewer in reviewers(study):
        work(reviewer, lambda assignment: click(next(votes, "tie"))(assignment))
    boss = coordinator(study)
    if reads_first:
        assert may_join_pilot(boss)
        read_dispute(boss, 1)
        assert not may_join_pilot(boss)
        with pytest.raises(Refusal, match="cannot rate"):
            join_pilot(boss)
    else:
        join_pilot(boss)
        with pytest.raises(NotFound):
            read_dispute(boss, 1)
