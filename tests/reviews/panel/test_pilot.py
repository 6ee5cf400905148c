import pytest

from adjudication.exports.ratings_csv import rating_rows
from adjudication.lifecycle.closing import lock_study
from adjudication.models import Verdict
from adjudication.report import compute_report
from adjudication.snapshot.build import snapshot_in_parts, take_snapshot
from annotate.errors import NotFound, Refusal
from cases.membership.links import find_link, issue_link, may_join_with
from reviews.guessing.guesses import call_for_guesses
from reviews.panel.standing import set_duties
from reviews.panel.unblinded_reviewer import join_pilot
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.drafting import change_settings
from reviews.setup.launch import Team, draft_study, launch
from tests.support.studies import (
    SYSTEMS,
    account_of,
    answer_file,
    click,
    close,
    consent,
    coordinator,
    open_study,
    prefer,
    protocol_file,
    reviewers,
    sign_in,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db

ZEBRA, OKAPI, _ = SYSTEMS


def joined(study):
    join_pilot(me := coordinator(study))
    consent(me)
    return me


def test_only_a_pilot_that_was_declared_before_the_launch_lets_its_key_holder_rate():
    study = open_study(answer_file(1))
    with pytest.raises(Refusal, match="only in a pilot"):
        join_pilot(coordinator(study))
    with pytest.raises(Refusal, match=r"study\.pilot cannot change"):
        amend(
            study, None, protocol_text(study).replace("pilot = false", "pilot = true"), "Why not."
        )


def test_a_blind_coordinator_does_not_join_unblinded():
    study = open_study(answer_file(1), "pilot", Team(1, blind_coordinator=True))
    with pytest.raises(NotFound):
        join_pilot(coordinator(study))


def test_a_draft_that_stops_being_a_pilot_unseats_its_key_holder():
    study = draft_study(answer_file(1), protocol_file("pilot"), Team(1))
    join_pilot(coordinator(study))
    change_settings(study, None, {"study": {"pilot": False}})
    launch(study)
    assert not coordinator(study).reviews


def test_their_reviews_change_no_blind_figure_and_are_marked():
    study = open_study(answer_file(4), "pilot", Team(2), planning={"reviews_per_item": 2})
    for colleague in reviewers(study):
        work(colleague, prefer(ZEBRA))
    verdicts = list(Verdict.objects.values())
    assert len(work(joined(study), prefer(OKAPI))) == 4
    assert list(Verdict.objects.values()) == verdicts
    close(study)

    report = compute_report(take_snapshot(study, None))
    question = report.question("preference")
    assert question.results.system(ZEBRA).win_share.value == 1
    assert question.agreement.percent_agreement.value == 1
    assert (report.progress.first_reviews, report.panel.invited) == (8, 2)
    [apart] = report.unblinded.questions
    assert apart.results.system(OKAPI).win_share.value == 1
    assert (apart.same_response.value, apart.same_response.total) == (0, 8)
    assert apart.results.winner is None
    assert "4 unblinded reviews" in report.methods["pilot"]
    with snapshot_in_parts(study, None) as parts:
        rows = [(r["purpose"], r["unblinded"], r["chosen_system"]) for r in rating_rows(parts)]
    assert sorted(rows) == [("first", "no", ZEBRA)] * 8 + [("unblinded", "yes", OKAPI)] * 4


@pytest.mark.parametrize("when", ["end", "along"])
def test_they_fill_no_slot_settle_no_dispute_and_make_no_guess(when):
    file = protocol_file(study={"pilot": True}, guess={"when": when, "share": 1})
    study = draft_study(answer_file(2), file, Team(3))
    panel, me = reviewers(study), joined(study)
    launch(study)
    sweep("reviews")
    with pytest.raises(Refusal, match="cannot be a third expert"):
        set_duties(me, None, capacity=None, adjudicates=True)
    consent(*panel)
    for colleague, respond in zip(panel, [prefer(ZEBRA), prefer(OKAPI), click("tie")], strict=True):
        work(colleague, respond, limit=1)
    assert len(work(me, click("a"))) == 2
    call_for_guesses(me)
    assert set(me.assignments.values_list("purpose", "slot")) == {("unblinded", None)}
    assert not me.guesses.exists()


def test_the_lock_does_not_wait_for_them():
    study = open_study(answer_file(2), "pilot", Team(1))
    [colleague] = reviewers(study)
    assert take_next(joined(study))
    work(colleague, click("a"))
    lock_study(study, None)


def test_they_cannot_review_the_same_answers_blind_in_the_main_study():
    account = account_of(joined(open_study(answer_file(1), "pilot", Team(1))))
    token = issue_link(reviewers(open_study(answer_file(1)))[0])
    assert not may_join_with(find_link(token, "a browser"), account)


def test_one_button_joins_and_leads_to_an_item():
    study = open_study(answer_file(1), "pilot", Team(1))
    client, home = sign_in(coordinator(study)), f"/studies/{study.slug}/"
    assert "Join the panel" in client.get(f"{home}panel/").text
    page = client.post(f"{home}panel/join/", follow=True).text
    assert "Rates unblinded" in page
    assert "Join the panel" not in page
    consent(coordinator(study))
    assert "Which answer is better?" in client.get(f"{home}next/", follow=True).text
    for address in ("/", home, f"{home}quality/", f"{home}panel/{coordinator(study).pk}/"):
        assert client.get(address, follow=True).status_code == 200
