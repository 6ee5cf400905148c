"""A panel that does anything, in any order, against the promises on the architecture page.

The expectations come from what the test itself did, and from the rows, never from the product's
own rules of staffing.
"""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
import time_machine
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from adjudication.disputes.completion import complete_review, undo_review
from adjudication.disputes.rulings import appeal_for
from adjudication.disputes.rulings import rule as give_ruling
from adjudication.disputes.second_stage import decide
from adjudication.models import Verdict
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.audit.trail import trail_of
from annotate.errors import NotFound, Refusal
from cases.blinding.runs import newest_run, normalise_answers
from cases.importing.people.rows import PersonRow
from cases.membership.members import Role
from cases.models.sealed import Source
from reviews.batches.creation import add_to_batch, create_batch
from reviews.batches.steering import pause_batch, reassign_batch
from reviews.batches.stock import stock_of
from reviews.design import deciding, terms
from reviews.guessing.guesses import submit_guess
from reviews.models import Assignment, Guess, Item, Notice, Objection, Rating, Review
from reviews.objections.raising import ask_to_correct, raise_objection
from reviews.panel.invitations import invite
from reviews.panel.standing import pause_reviewer, remove_member, set_duties
from reviews.queue.next_step import next_step
from reviews.queue.steps import Break, ToConsent, ToDecide, ToGuess, ToRead, ToReview, ToRule, Wait
from reviews.reviewing.drafts import put_off
from reviews.reviewing.skips import skip
from reviews.reviewing.submission import Outcome
from reviews.setup.additions import add_answers
from reviews.showing.notices import mark_read
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.reviews.test_training import exercise
from tests.support.studies import (
    SYSTEMS,
    amend_with,
    answer_file,
    close,
    consent,
    join,
    open_study,
    sweep,
    systems_shown,
    team_of,
    vote,
)

HEART = {0: {"required_specialty": "Cardiology"}}
CARDIOLOGIST = {"specialties": ("Cardiology",)}
PANEL = (
    {"name": "Ana", **CARDIOLOGIST},
    {"name": "Ben", **CARDIOLOGIST, "conflicts": (SYSTEMS[2],)},
    {"name": "Cy", **CARDIOLOGIST},
    {"name": "Di"},
)
someone = st.integers(0, 7)
votes = st.sampled_from(["answer_1", "answer_2", "tie"])


class Panel(RuleBasedStateMachine):
    """No task runs unless `the_sweep_runs`: every message is lost."""

    questions = 1

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.travel = time_machine.travel(datetime(2030, 3, 4, tzinfo=UTC), tick=True)
        self.clock = self.travel.start()
        self.pages = []  # every assignment that has been opened
        self.acknowledged = {}
        self.saw_reviews = set()
        self.cases, self.systems = 2, 2

    def teardown(self):
        try:
            if hasattr(self, "study"):
                self.finishes_or_names_what_blocks_it()
        finally:
            self.travel.stop()
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)

    @initialize(reviews=st.sampled_from([2, 2, 1, 3]), seed=st.integers(0, 99))
    def launch(self, reviews, seed):
        self.open(seed, reviews)

    def open(self, seed, reviews, people=PANEL, **sections):
        self.study = open_study(
            answer_file(self.cases, SYSTEMS[: self.systems], fields=HEART),
            team=team_of(*people),
            seed=str(seed),
            consenting=False,
            planning={"reviews_per_item": reviews, "repeat_share": 0.3, "repeat_distance": 1},
            breaks={"item_minutes": 30},
            guess={"when": "end", "answers": 1},
            **({"training": {"exercises": [exercise("check")]}} | sections),
        )

    def respond(self, page, choice):
        return vote(page, choice)

    def slots_of(self, item):
        return [[*range(1, item.reviews + 1)], [*range(1, item.reviews + 1), 6]]

    def member(self, number):
        panel = list(self.study.members.filter(reviews=True))
        return panel[number % len(panel)]

    def come(self, member):
        """To the next page, as the browser would."""
        if member.removed_at:
            with pytest.raises(NotFound):
                next_step(member)
            return None
        step = next_step(member)
        if isinstance(step, ToConsent):
            consent(member)
            step = next_step(member)
        if isinstance(step, ToReview):
            self.pages.append(page := Assignment.objects.get(token=step.token))
            if page.item:
                self.may_be_shown(member, page)
        return step

    def may_be_shown(self, member, page):
        assert member.name != "Ben" or SYSTEMS[2] not in systems_shown(page)
        assert member.profile.specialties or page.item.case.label != "CASE-CANARY-0"
        seen = (member.pk, page.item.case_id) in self.saw_reviews
        assert not seen or page.purpose == "adjudication"

    def see_reviews(self, member, item):
        if item is None:
            return
        blind = member.assignments.filter(item__case=item.case_id, state__in=["waiting", "open"])
        assert not blind.released().exists()
        self.saw_reviews.add((member.pk, item.case_id))

    def submit(self, page, choice):
        outcome = complete_review(page, self.respond(page, choice))
        if outcome in (Outcome.STORED, Outcome.NOT_COUNTED):
            self.acknowledged.setdefault(page.pk, choice)

    def act(self, member, choice, outcome=-1):
        """False if there is nothing to do."""
        match self.come(member):
            case ToReview():
                self.submit(self.pages[-1], choice)
            case ToDecide(token):
                page = Assignment.objects.get(token=token)
                self.see_reviews(member, page.item)
                assert decide(page, self.respond(page, choice), "Having read them.")
            case ToRule(token):
                objection = Objection.objects.get(token=token)
                assert member != objection.assignment.reviewer
                if objection.about == "correction":
                    self.see_reviews(member, objection.assignment.item)
                outcomes = appeal_for(objection).outcomes
                assert give_ruling(objection, member, outcomes[outcome % len(outcomes)], "So.")
            case ToGuess(token):
                submit_guess(Guess.objects.get(token=token), {"option": ["unknown"]})
            case ToRead(token):
                mark_read(Notice.objects.get(token=token))
            case Break(until):
                self.clock.move_to(until)
            case step:
                assert step is None or isinstance(step, Wait)
                return False
        return True

    @rule(who=someone, choices=st.lists(votes, min_size=1, max_size=4), outcome=st.integers(0, 2))
    def works(self, who, choices, outcome):
        for choice in choices:
            self.act(self.member(who), choice, outcome)

    @rule(choices=st.lists(votes, min_size=4, max_size=4), outcome=st.integers(0, 2))
    def several_work(self, choices, outcome):
        for who, choice in enumerate(choices):
            self.act(self.member(who), choice, outcome)

    @rule(who=someone)
    def opens_an_item_and_goes_away(self, who):
        self.come(self.member(who))

    @rule(back=st.integers(1, 6), choice=votes)
    def submits_an_old_page_twice(self, back, choice):
        for page in self.pages[-back:][:1] * 2:
            with suppress(NotFound):
                self.submit(Assignment.objects.get(pk=page.pk), choice)

    @rule(who=someone, reason=st.sampled_from(Assignment.Skip.values))
    def skips(self, who, reason):
        if isinstance(self.come(self.member(who)), ToReview):
            assert skip(self.pages[-1], reason, "It is cut off.")

    @rule(back=st.integers(1, 6), correction=st.none() | votes)
    def objects(self, back, correction):
        for page in self.pages[-back:][:1]:
            page = Assignment.objects.get(pk=page.pk)
            with suppress(Refusal):
                if correction:
                    ask_to_correct(page, self.respond(page, correction), "A slip.")
                else:
                    raise_objection(page, "item", "It is cut off.")

    @rule(who=someone)
    def puts_an_item_off(self, who):
        if isinstance(self.come(self.member(who)), ToReview):
            put_off(self.pages[-1], {})

    @rule(back=st.integers(1, 3), choice=votes)
    def undoes_a_review(self, back, choice):
        for page in self.pages[-back:][:1]:
            with suppress(Refusal):
                undo_review(Assignment.objects.get(pk=page.pk), self.respond(page, choice))

    @rule(role=st.sampled_from([Role.REVIEWER, Role.ADJUDICATOR]))
    def joins(self, role):
        invite(self.study, None, [PersonRow(f"Late {self.study.members.count()}")], role)

    @rule(who=someone)
    def leaves(self, who):
        remove_member(self.member(who), None)

    @rule(who=someone, paused=st.booleans(), capacity=st.none() | st.integers(0, 3))
    def is_given_other_duties(self, who, paused, capacity):
        with suppress(NotFound):
            pause_reviewer(member := self.member(who), None, paused=paused)
            set_duties(member, None, capacity=capacity, adjudicates=capacity != 0)

    @rule(hours=st.sampled_from([1, 49]))
    def time_passes(self, hours):
        self.clock.shift(timedelta(hours=hours))

    @rule(reviews=st.integers(1, 3))
    def the_protocol_is_amended(self, reviews):
        question = {"name": "preference", "type": "preference", "key": True}
        label = f"Which is better? ({self.study.amendments.count()})"
        form = {"questions": [question | {"label": label}]}
        amend_with(self.study, form=form, planning={"reviews_per_item": reviews})

    @rule(new_system=st.booleans(), to_first_batch=st.booleans())
    def answers_are_added(self, new_system, to_first_batch):
        cases, systems = min(self.cases + 1, 4), 3 if new_system else self.systems
        with suppress(Refusal):  # while a plan waits, or if the panel has become too small
            add_answers(self.study, None, answer_file(cases, SYSTEMS[:systems], fields=HEART))
            self.cases, self.systems = cases, systems
            normalise_answers(newest_run(self.study))
            ready = len(stock_of(self.study).ready)
            if to_first_batch:
                add_to_batch(self.study.batches.first(), None, ready)
            else:
                create_batch(self.study, None, ready)

    @rule(paused=st.booleans(), without=st.none() | someone)
    def a_batch_is_steered(self, paused, without):
        pause_batch(batch := self.study.batches.last(), None, paused=paused)
        if without is not None:
            others = self.study.members.exclude(pk=self.member(without).pk)
            with suppress(Refusal):
                reassign_batch(batch, None, [member.pk for member in others])

    @rule()
    def the_sweep_runs(self):
        sweep("reviews", "adjudication.tasks.sweep")

    @invariant()
    def each_acknowledged_review_is_stored_once_and_points_at_its_answer(self):
        firsts = Rating.objects.filter(review__revision=1, question="preference")
        assert dict(firsts.values_list("review__assignment", "value")) == self.acknowledged
        assert Review.objects.filter(revision=1).count() == len(self.acknowledged)

    @invariant()
    def each_item_has_exactly_its_planned_reviews_and_a_verdict_only_from_them(self):
        items = Item.objects.filter(plan__state="released", voided="")
        for item in items.prefetch_related("assignments", "vacancies", "verdicts"):
            live = [a for a in item.assignments.all() if a.state != "withdrawn" and a.slot]
            slots = sorted(each.slot for each in [*live, *item.vacancies.all()])
            assert slots in self.slots_of(item)
            assert len({a.reviewer_id for a in live}) == len(live)
            assert len({a.form_id for a in item.assignments.all() if a.opened_at}) <= 1
            is_whole = len(live) == len(slots) and all(a.state == "submitted" for a in live)
            assert len(item.verdicts.all()) == is_whole * self.questions

    def everyone_finishes(self):
        for _ in range(2):  # The second time, whoever has not come counts as absent.
            while True:
                sweep("reviews", "adjudication.tasks.sweep")
                panel = self.study.members.filter(reviews=True, removed_at=None)
                if not sum([self.act(member, "tie") for member in panel]):
                    break
            sweep("reviews", "adjudication.tasks.sweep")
            if not progress_of(self.study).unfinished:
                return
            self.clock.shift(timedelta(hours=49))

    def finishes_or_names_what_blocks_it(self):
        """And doing what the blockers say does finish it."""
        for _ in range(12):
            self.everyone_finishes()
            progress = progress_of(self.study)
            if not progress.unfinished:
                break
            assert progress.blockers, progress.unfinished
            for blocker in progress.blockers:
                self.remedy(blocker)
        assert not progress.unfinished, progress.blockers
        self.each_item_has_exactly_its_planned_reviews_and_a_verdict_only_from_them()
        self.each_acknowledged_review_is_stored_once_and_points_at_its_answer()
        self.verdicts_follow_the_latest_revisions()
        told = compute_report(take_snapshot(self.study, None)).progress
        assert told.items - told.finished == progress.items_stranded
        close(self.study)
        assert_evidence_holds(self.study)

    def remedy(self, blocker):
        if blocker.page == "batch":
            pause_batch(self.study.batches.get(number=blocker.batch), None, paused=False)
            return
        if blocker.page == "new_batch":
            with suppress(Refusal):  # It says how many more reviewers are needed.
                create_batch(self.study, None, len(stock_of(self.study).ready))
                return
        if "paused" in blocker.what:
            for member in self.study.members.filter(profile__paused=True):
                remove_member(member, None)
        join(self.study, f"Relief {self.study.members.count()}", **CARDIOLOGIST)

    def verdicts_follow_the_latest_revisions(self):
        verdicts = Verdict.objects.filter(item__voided="", question__startswith="preference")
        for verdict in verdicts.exclude(method="adjudication"):
            opinions = verdict.item.assignments.filter(state="submitted").exclude(slot=None)
            latest = [
                each.reviews.latest("revision").ratings.get(target="pair").value
                for each in opinions
            ]
            assert 2 * Counter(latest)[verdict.value] > len(latest) or verdict.method == "agreement"
            assert verdict.value in latest


class PanelWithAnAim(Panel):
    """Looks come after a few cases, and decide on little, so that a short history meets them."""

    questions = 3  # with each answer's harm

    @initialize(aim=st.sampled_from(["best", "ranking"]), seed=st.integers(0, 99))
    def launch(self, aim, seed):
        self.cases, self.systems = 7, 3
        preference = {"name": "preference", "type": "preference", "key": True, "primary": True}
        questions = [
            preference | {"label": "Better?"},
            {"name": "harm", "type": "harm", "label": "Harm?"},
        ]
        design = {"aim": aim, "max_cases": 7, "difference": 0.95}
        self.open(seed, 2, design=design, form={"questions": questions}, training={})

    def respond(self, page, choice):
        harm = "3" if choice == "answer_2" and page.pk % 3 == 0 else "0"
        return vote(page, choice) | {"a-harm": [harm], "b-harm": ["0"]}

    def submit(self, page, choice):
        """One system loses whatever would have been a tie."""
        loser = Source.objects.filter(answer__in=page.item.answer_ids, system__name=SYSTEMS[1])
        if choice == "tie" and loser:
            choice = "answer_1" if loser[0].answer_id == page.item.answer_2_id else "answer_2"
        super().submit(page, choice)

    def slots_of(self, item):
        return super().slots_of(item) + [[1, 2], [1, 2, 6]] * (item.reviews == 1)

    @rule()
    def the_protocol_is_amended(self):
        with pytest.raises(Refusal, match="the aim cannot be amended"):
            amend_with(self.study, design={"max_cases": 6})

    @rule()
    def a_look_dies_before_it_is_stored(self):
        with mock.patch("adjudication.looks.making.record", side_effect=Killed), suppress(Killed):
            sweep("adjudication.tasks.sweep")

    @rule(who=someone)
    def works_until_idle(self, who):
        while self.act(self.member(who), "tie"):
            pass

    @invariant()
    def each_look_is_made_once(self):
        made = trail_of(self.study.pk).filter(action="look.made").order_by("number")
        numbers = list(self.study.looks.order_by("number").values_list("number", flat=True))
        assert [entry.details["look"] for entry in made] == numbers == [*range(1, len(made) + 1)]


class SmallestPanel(Panel):
    """Just the people that the checklist asks for. Nobody joins, and nobody leaves."""

    joins = leaves = is_given_other_duties = the_protocol_is_amended = None
    a_batch_is_steered = answers_are_added = None

    @initialize(reviews=st.integers(1, 3), experts=st.integers(1, 4), seed=st.integers(0, 99))
    def launch(self, reviews, experts, seed):
        size = reviews + (reviews > 1)  # with a third expert
        people = [
            {"name": f"P{n}", "adjudicates": n < experts, **CARDIOLOGIST} for n in range(size)
        ]
        self.open(seed, reviews, people)

    def remedy(self, blocker):
        raise AssertionError(blocker)


class SmallestPanelWithAnAim(PanelWithAnAim):
    joins = leaves = is_given_other_duties = a_batch_is_steered = answers_are_added = None
    remedy = SmallestPanel.remedy

    def open(self, seed, reviews, **sections):
        people = [{"name": name, **CARDIOLOGIST} for name in ("Ana", "Cy", "Di")]
        super().open(seed, reviews, people, **sections)


class Killed(BaseException):
    pass


@pytest.mark.django_db
@pytest.mark.parametrize("panel", [Panel, PanelWithAnAim, SmallestPanel, SmallestPanelWithAnAim])
def test_whatever_happens_the_promises_hold_and_the_study_finishes_or_says_why_not(
    panel, request, monkeypatch
):
    """For a longer search: pytest tests/reviews/test_promises.py --histories 500"""
    search = settings(
        max_examples=request.config.getoption("histories"),
        stateful_step_count=30,
        phases=[Phase.generate],  # Shrinking a history takes many minutes.
        suppress_health_check=list(HealthCheck),
    )
    monkeypatch.setattr(terms, "LEAST_AT_A_LOOK", 3)
    monkeypatch.setattr(terms, "LEAST_DOUBLED", 2)
    monkeypatch.setattr(deciding, "ALPHA", 0.95)
    run_state_machine_as_test(panel, settings=search)
