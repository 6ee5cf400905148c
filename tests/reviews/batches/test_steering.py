from collections import Counter
from itertools import combinations

import pytest

from adjudication.disputes.completion import complete_review
from adjudication.monitoring.progress import progress_of
from annotate.errors import Refusal
from cases.blinding.runs import newest_run, normalise_answers
from cases.models.sealed import Source
from reviews.batches.creation import add_to_batch, create_batch, pending_plan
from reviews.batches.preview import plan_workload
from reviews.batches.release import discard_plan, release_plan
from reviews.batches.steering import pause_batch, reassign_batch
from reviews.models import Assignment, Item
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle
from reviews.reviewing.submission import Outcome
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team
from tests.support.statements import noting_statements
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    finish,
    open_study,
    reviewers,
    sign_in,
    sweep,
    systems_shown,
    take_next,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db


def loads(study):
    return [member.assignments.live().firsts().count() for member in reviewers(study)]


@pytest.mark.parametrize("panel", [7, 30])
def test_the_usual_study_is_even_in_loads_and_sides_across_its_batches(panel):
    study = open_study(answer_file(200, (*SYSTEMS, "IBEX-CANARY-2")), team=Team(panel))
    for _ in range(3):
        create_batch(study, None, 50)
        sweep("reviews")
    assert sum(loads(study)) == 200 * 6 * 2
    assert max(loads(study)) - min(loads(study)) <= 1
    systems = dict(Source.objects.values_list("answer", "system"))
    rows = Assignment.objects.values_list("swapped", "item__answer_1", "item__answer_2")
    left = Counter(systems[two if swapped else one] for swapped, one, two in rows)
    assert [abs(count / 1200 - 0.5) <= 0.02 for count in left.values()] == [True] * 4


def test_the_next_item_takes_the_same_queries_at_any_size():
    counts = []
    for cases, panel in [(6, 3), (150, 25)]:
        planning = {"batch_cases": cases, "repeat_share": 0.1}
        study = open_study(answer_file(cases, SYSTEMS), team=Team(panel), planning=planning)
        client = sign_in(reviewer := reviewers(study)[0])
        work(reviewer, click("tie"), limit=1)
        with noting_statements() as queries:
            page = client.get(f"/studies/{study.slug}/next/", follow=True)
        assert "Submit review" in page.text
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_previewed_plan_names_its_gaps_and_reaches_nobody_until_it_is_released():
    team = team_of(*({"name": name, "capacity": 4} for name in ("Ana", "Ben", "Cy")))
    study = open_study(answer_file(8), team=team, planning={"batch_cases": 3})
    finish(study, click("tie"))
    create_batch(study, None, 5, preview=True)
    sweep("reviews")
    workload = plan_workload(pending_plan(study))
    assert [share.firsts for share in workload.shares] == [2, 2, 2]
    assert [(gap.slots, gap.remedy[:27]) for gap in workload.gaps] == [
        (4, "Raise a reviewer’s capacity")
    ]
    # Six reviews of two 6-word answers and a 5-word case, with two questions each.
    assert workload.hours == pytest.approx(6 * (17 / 200 / 60 + 20 / 3600), rel=0.05)
    assert not any(map(take_next, reviewers(study)))

    discard_plan(pending_plan(study), None)
    assert (study.batches.count(), len(progress_of(study).stock.ready)) == (1, 5)
    create_batch(study, None, 3, preview=True)
    sweep("reviews")
    release_plan(pending_plan(study), None)
    assert all(map(take_next, reviewers(study)))


def test_a_paused_batch_gives_out_nothing_but_takes_what_is_in_hand():
    study = open_study()
    in_hand = take_next(reviewer := reviewers(study)[0])
    pause_batch(study.batches.get(), None, paused=True)
    assert complete_review(in_hand, {"pair-preference": ["tie"]}) is Outcome.STORED
    assert next_step(reviewer).why == Idle.BATCH_PAUSED
    assert [blocker.what for blocker in progress_of(study).blockers] == ["Batch 1 is paused."]
    pause_batch(study.batches.get(), None, paused=False)
    assert take_next(reviewer)


def test_reassigning_moves_only_what_is_not_begun():
    study = open_study(answer_file(12), team=Team(4))
    out, *rest = reviewers(study)
    work(out, click("tie"), limit=2)
    take_next(out)
    reassign_batch(study.batches.get(), None, [member.pk for member in rest])
    sweep("reviews")
    assert (loads(study)[0], sum(loads(study))) == (3, 24)
    assert min(loads(study)[1:]) >= 6
    assert len(work(out, click("tie"))) == 1


def test_late_cases_and_a_new_system_join_and_every_pair_is_compared_once():
    study = open_study(answer_file(3))
    finish(study, click("tie"))
    added = add_answers(study, None, answer_file(4, SYSTEMS))
    assert (len(added.cases), len(added.answers)) == (1, 6)
    normalise_answers(newest_run(study))
    add_to_batch(study.batches.get(), None, 4)
    sweep("reviews")
    finish(study, click("tie"))
    compared = Counter(frozenset(systems_shown(i.assignments.first())) for i in Item.objects.all())
    assert compared == dict.fromkeys(map(frozenset, combinations(SYSTEMS, 2)), 4)
    assert not progress_of(study).unfinished


def test_an_addition_cannot_change_an_answer():
    study = open_study(answer_file(3))
    with pytest.raises(Refusal, match=r"another answer by .* to case CASE-CANARY-1"):
        add_answers(study, None, answer_file(4, texts={(1, 0): "Something else."}))
    assert not add_answers(study, None, answer_file(3)).answers
    assert study.cases.count() == 3


@pytest.mark.parametrize(
    ("planning", "systems", "reviews"),
    [
        ({"reviews_per_item": 5}, None, {5: 30}),
        ({"reviews_per_item": 1, "double_share": 0.2}, None, {1: 24, 2: 6}),
        ({"pairs": "baseline"}, {SYSTEMS[2]: {"baseline": True}}, {2: 20}),
        ({"pairs": "sample", "review_budget": 25}, None, {2: 12}),
    ],
)
def test_the_protocol_decides_the_items_and_their_reviews(planning, systems, reviews):
    open_study(answer_file(10, SYSTEMS), team=Team(6), planning=planning, systems=systems)
    assert Counter(item.assignments.count() for item in Item.objects.all()) == reviews
    if systems:
        assert all(SYSTEMS[2] in systems_shown(each) for each in Assignment.objects.all())


def test_an_empty_queue_takes_the_same_queries_at_any_size():
    counts = []
    for cases in (110, 450):
        fields = {n: {"required_specialty": "Cardiology"} for n in range(cases)}
        study = open_study(answer_file(cases, fields=fields), planning={"batch_cases": cases})
        next_step(idle := reviewers(study)[0])
        with noting_statements() as queries:
            assert not take_next(idle)
        counts.append(len(queries))
    assert counts[0] == counts[1]
