from dataclasses import replace

import pytest

from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.exports.report_json import as_json
from adjudication.lifecycle.retiring import archive_study
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.people.rows import PersonRow
from cases.key import disclose_in_emergency
from cases.membership.links import issue_link
from cases.membership.members import Role
from cases.models import Answer
from reviews.panel.invitations import invite
from reviews.panel.standing import (
    pause_reviewer,
    remove_member,
    restore_member,
    set_duties,
)
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle
from reviews.setup.launch import Team
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    key_holder,
    open_study,
    prefer,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return open_study(answer_file(10), team=Team(4))


def test_removal_ends_access_at_once_and_keeps_finished_work(study, client):
    leaver = reviewers(study)[0]
    browser, spare_link = sign_in(leaver), issue_link(leaver)
    work(leaver, click("tie"), limit=2)
    address = f"/review/{take_next(leaver).token}/"
    remove_member(leaver, coordinator(study))

    assert browser.post(address, {"pair-preference": "a"}).status_code == 404
    assert browser.get(f"/studies/{study.slug}/next/").status_code == 404
    assert "in no study" in browser.get("/").text
    assert client.post(f"/sign-in/{spare_link}/").status_code == 404
    sweep("reviews")
    finish(study, click("tie"))
    authors = [review.reviewer for review in take_snapshot(study, None).reviews]
    assert (len(authors), authors.count(leaver.pseudonym)) == (20, 2)
    restore_member(leaver, coordinator(study))
    assert "2 done" in browser.get("/").text


def test_a_study_keeps_its_coordinator(study):
    with pytest.raises(Refusal, match="Neither you nor a key holder"):
        remove_member(coordinator(study), coordinator(study))


def test_a_paused_reviewers_work_is_shared_out_and_a_share_comes_back(study):
    resting = reviewers(study)[0]
    pause_reviewer(resting, None, paused=True)
    sweep("reviews")
    assert (next_step(resting).why, resting.assignments.count()) == (Idle.PAUSED, 0)
    pause_reviewer(resting, None, paused=False)
    assert len(work(resting, click("tie"))) == 5


def test_a_lower_capacity_moves_the_excess(study):
    busy = reviewers(study)[0]
    set_duties(busy, None, capacity=2, adjudicates=False)
    sweep("reviews")
    assert len(work(busy, click("tie"))) == 2
    assert next_step(busy).why == Idle.FULL
    finish(study, click("tie"))
    assert not progress_of(study).unfinished


def test_an_exclusion_needs_a_reason_and_the_report_shows_both_results(study):
    contrary, *others = reviewers(study)
    work(contrary, prefer(SYSTEMS[1]))
    with pytest.raises(Refusal, match="Give a reason"):
        exclude_reviewer(contrary, None, " ")
    exclude_reviewer(contrary, None, "Was not a clinician.")
    assert next_step(contrary).why == Idle.ENDED
    finish(study, prefer(SYSTEMS[0]))
    close(study)
    with pytest.raises(Refusal, match="finished"):
        exclude_reviewer(others[0], None, "Disagrees with us.")

    snapshot = take_snapshot(study, None)
    assert sum(review.reviewer == contrary.pseudonym for review in snapshot.reviews) == 5
    assert compute_report(snapshot).exclusions
    page = sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text
    assert "Was not a clinician." in page


def test_nothing_that_is_done_after_unblinding_moves_the_report(study):
    def report():
        found = compute_report(take_snapshot(study, None))
        return as_json(replace(found, study=replace(found.study, taken_at=None)))

    finish(study, click("tie"))
    close(study)
    before = report()
    for role in (Role.REVIEWER, Role.ADJUDICATOR, Role.KEY_HOLDER):
        with pytest.raises(Refusal, match="only observers and coordinators"):
            invite(study, None, [PersonRow("Late")], role)
    disclose_in_emergency(key_holder(study), Answer.objects.first(), "Curious.")
    remove_member(reviewers(study)[0], None)
    archive_study(study, None)
    invite(study, None, [PersonRow("Reader")], Role.OBSERVER)
    assert report() == before
