import json
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from adjudication.disputes.completion import complete_review
from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.disputes.rulings import void
from adjudication.document.text import plain
from adjudication.evidence.package import Differs
from adjudication.evidence.verifying import verify
from adjudication.exports.report_json import json_of
from adjudication.lifecycle.closing import lock_study, unblind_by_command
from adjudication.monitoring.progress import progress_of
from adjudication.report.sections.decision import decision_in_words
from adjudication.snapshot.build import take_snapshot
from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from cases.blinding.decisions import release_answer
from cases.models import Answer
from cases.models.sealed import Source
from frontend.reporting.reports import as_page
from reviews.models import Assignment, Item, Profile
from reviews.protocol.document import Protocol
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, ToReview, Wait
from reviews.reviewing.skips import skip
from tests.adjudication.evidence.bundles import files_of, save
from tests.adjudication.looks.studies import (
    BEST,
    NAMES,
    SECOND,
    THIRD,
    aimed_study,
    rating,
    report_of,
    take_turns,
    verified,
    voting,
)
from tests.frontend.test_study_commands import run
from tests.support.studies import (
    amend_with,
    answer_file,
    close,
    key_holder,
    reviewers,
    sweep,
    systems_shown,
    take_next,
    team_of,
    work,
)

pytestmark = pytest.mark.django_db

CLEAR = voting({BEST: 2, SECOND: 1})


def has_looked(study, times=1):
    return lambda: study.looks.count() >= times


def systems_in(items):
    answers = [answer for item in items for answer in item.answer_ids]
    return set(Source.objects.filter(answer__in=answers).values_list("system__name", flat=True))


def test_a_clear_winner_stops_the_study_at_the_first_look(tmp_path):
    study = aimed_study(150, design={"difference": 0.2})
    assert set(Item.objects.values_list("case__number", flat=True)) == set(range(1, 31))
    assert progress_of(study).looks.says.startswith("Before look 1 of 5: 3 systems; about ")
    take_turns(study, CLEAR)

    progress = progress_of(study)
    assert (progress.unfinished, progress.blockers) == ({}, [])
    assert progress.looks.says == "Look 1 of 5: the study has stopped."
    assert Item.objects.values("case").distinct().count() < 45
    assert Item.objects.filter(reviews=2).count() == 50
    [entry] = trail_of(study.pk).filter(action="look.made")
    assert entry.details.keys() == {"look", "then", "systems_remaining", "digest"}
    assert trail_of(study.pk).filter(action="key.read_for_a_look").count() == 1
    assert (report_of(study).decision.outcome, report_of(study).decision.pairs) == ("sealed", ())

    close(study)
    report = report_of(study)
    results = report.question("preference").results
    assert (report.decision.outcome, report.decision.winner, results.winner) == (
        "decided",
        BEST,
        BEST,
    )
    assert [(s.name, s.rank) for s in results.systems] == [
        (BEST, (1, 1)),
        (SECOND, (2, 2)),
        (THIRD, (3, 3)),
    ]
    assert "group sequential" in report.methods["design"]
    assert "The looks, 1 in all, follow from the reviews as they then stood." in verified(
        study, tmp_path
    )

    files = files_of(tmp_path / "bundle.zip")
    snapshot = json.loads(files["snapshot.json"])
    first, *others = snapshot["design"]["systems"]
    for forgery, complaint in (
        ({"stopped": False}, "The design, at stopped"),
        ({"systems": [*others, first]}, "Look 1, at pairs"),
        ({"groups": snapshot["design"]["groups"][::-1]}, "The place of group"),
        ({"looks": []}, "The list of looks"),
    ):
        text = json.dumps(snapshot | {"design": snapshot["design"] | forgery})
        forged = save(files | {"snapshot.json": text}, tmp_path / "forged.zip")
        with pytest.raises(Differs, match=complaint):
            list(verify(forged, as_page))


def test_a_beaten_system_is_in_no_later_lot_and_equals_end_with_no_winner(tmp_path):
    study = aimed_study(100, design={"difference": 0.7})
    assert study.running_design.design.matchings == 1
    respond = voting({BEST: 1, SECOND: 1})
    take_turns(study, respond, until=has_looked(study))
    assert progress_of(study).looks.says.startswith(
        "Look 1 of 5: going on, 2 systems remain; about"
    )
    begun = list(Assignment.objects.exclude(opened_at=None).values_list("item__case", flat=True))
    take_turns(study, respond)
    assert systems_in(Item.objects.exclude(case__in=begun)) == {BEST, SECOND}

    close(study)
    report = report_of(study)
    assert (report.decision.outcome, report.decision.looks_made) == ("not_shown", 3)
    assert report.question("preference").results.winner is None
    assert "judge the pairs of 1 random matching of" in report.methods["instrument"]
    assert plain(decision_in_words(report)).startswith("No system was shown to be the best.")
    assert verified(study, tmp_path)


def test_nobody_waits_while_a_look_does_but_no_more_than_the_next_looks_cases_go_out():
    study = aimed_study(150, NAMES[:2])
    away, *others = reviewers(study)
    held = take_next(away)
    while sum(len(work(reviewer, CLEAR)) for reviewer in others):
        sweep("adjudication.tasks.sweep")
    assert not study.looks.exists()
    assert Item.objects.latest("case__number").case.number == 60
    assert next_step(others[0]).why == Idle.COLLEAGUES
    complete_review(held, CLEAR(held))
    take_turns(study, CLEAR)
    assert study.looks.count() == 1


def test_an_item_that_was_left_open_and_untouched_does_not_hold_a_look_for_long():
    study = aimed_study(150, NAMES[:2], team=team_of("Ann", "Bo", "Cy", "Di"))
    away, *others = reviewers(study)
    take_next(away)
    left_at = timezone.now() - timedelta(minutes=61)
    away.assignments.filter(state="open").update(shown_at=left_at)
    Profile.objects.filter(member=away).update(last_active_at=left_at)
    while not study.looks.exists() and sum(len(work(each, CLEAR, 5)) for each in others):
        sweep("adjudication.tasks.sweep")
    assert study.looks.count() == 1


def test_no_one_reviewer_takes_more_than_half_of_a_look():
    study = aimed_study(150, NAMES[:3], "rubric")
    eager = reviewers(study)[0]
    work(eager, rating({BEST: 5, SECOND: 3, THIRD: 2}))
    firsts = Assignment.objects.live().firsts().filter(item__plan__batch__number=1)
    assert 0.4 < firsts.filter(reviewer=eager).count() / firsts.count() < 0.54


def test_a_look_waits_for_a_held_answer():
    study = aimed_study(40, NAMES[:2])
    answer = Answer.objects.filter(case__number=35).first()
    Answer.objects.filter(pk=answer.pk).update(state="held")
    take_turns(study, voting({}))
    assert study.looks.count() == 1
    assert [blocker.page for blocker in progress_of(study).blockers] == ["held"]
    release_answer(key_holder(study), answer.pk, answer.latest_id)
    take_turns(study, voting({}))
    assert progress_of(study).looks.stopped


@pytest.mark.usefixtures("data_folder")
def test_one_reviewer_rates_all_of_a_case_and_a_flag_brings_a_second_and_a_third(tmp_path):
    study = aimed_study(30, NAMES[:3], "rubric")
    firsts = Assignment.objects.firsts().filter(slot=1)
    assert firsts.values("item__case", "reviewer").distinct().count() == 30
    single = Item.objects.filter(reviews=1).first()

    def respond(assignment):
        """Those whom the flag brings rate the answer as low as can be."""
        flags = assignment.item_id == single.pk
        response = rating({BEST: 5, SECOND: 3, THIRD: 2}, lambda _: flags)(assignment)
        return response | {"a-accuracy": ["1"]} if flags and assignment.slot > 1 else response

    take_turns(study, respond)
    given = single.assignments.order_by("submitted_at")
    assert [each.purpose for each in given] == ["first", "second", "adjudication"]
    assert len({each.reviewer_id for each in given}) == 3
    close(study)
    report = report_of(study)
    leads = {(pair.first, pair.second): pair.lead.value for pair in report.decision.pairs}
    assert leads == {(BEST, SECOND): 2, (BEST, THIRD): 3, (SECOND, THIRD): 1}
    assert report.question("accuracy").agreement.pairable_items == 50
    harm = report.question("harm").results
    assert (harm.severe_cases, {s.rank for s in harm.systems}, {c.p for c in harm.comparisons}) == (
        1,
        {None},
        {None},
    )
    run("export", study.slug, "--format", "csv", "--out", tmp_path / "ratings.csv")
    assert "second reviews after a flag of harm" in run("agreement", tmp_path / "ratings.csv")
    assert verified(study, tmp_path)


def test_the_floors_cases_are_all_rated_twice_and_its_failure_cannot_win(tmp_path):
    study = aimed_study(
        40, NAMES[:2], "rubric", design={"max_cases": 30}, analysis={"harm_tolerance": 0.15}
    )
    floor_cases = study.running_design.design.floor_cases

    def harmful(assignment):
        return systems_shown(assignment) == [BEST] and assignment.item.case.number % 2

    questions = [q.as_written() for q in Protocol.stored(study.protocol).form.questions]
    reworded = [q | {"help": "Think."} if q["type"] == "harm" else q for q in questions]
    with pytest.raises(Refusal, match="on the questions of harm"):
        amend_with(study, form={"questions": reworded})
    take_turns(study, rating({BEST: 5, SECOND: 3}, harmful))
    assert floor_cases == 40
    assert list(Item.objects.values_list("reviews", flat=True)) == [2] * 80
    close(study)
    report = report_of(study)
    assert report.safety.floors == ((SECOND, "pass"), (BEST, "fail"))
    assert (report.decision.winner, report.decision.failed_floor) == (SECOND, (BEST,))
    made = trail_of(study.pk).filter(action__in=["look.made", "floor.tested"]).order_by("pk")
    assert [(e.action, e.details.get("look")) for e in made] == [
        ("look.made", 1),
        ("floor.tested", None),
    ]
    assert "The looks, 1 in all, and the test of the safety floor follow" in " ".join(
        verified(study, tmp_path)
    )
    assert "Each item had two first reviews." in report.methods["design"]


def test_an_exclusion_leaves_a_look_as_it_was_and_the_report_says_what_would_change(tmp_path):
    study = aimed_study(60, NAMES[:2], team=team_of("Ann", "Bo", "Cy", "Di", "Ed"))
    biased = reviewers(study)[:2]

    def respond(assignment):
        return (CLEAR if assignment.reviewer in biased else voting({}))(assignment)

    take_turns(study, respond)
    frozen = list(study.looks.values_list("frozen", flat=True))
    for reviewer in biased:
        exclude_reviewer(reviewer, None, "They knew the systems.")
    take_turns(study, respond)
    close(study)
    assert list(study.looks.values_list("frozen", flat=True)) == frozen
    decision = report_of(study).decision
    assert (decision.winner, decision.would_differ_at) == (BEST, 30)
    [both_ways] = report_of(study).exclusions.questions
    assert {system.rank for pair in both_ways.systems for system in pair} == {None}
    assert verified(study, tmp_path)


def test_non_inferiority_is_sealed_until_unblinding_as_it_would_tell_the_codes(tmp_path):
    design = {"aim": "non-inferior", "margin": 1}
    study = aimed_study(40, NAMES[:2], "rubric", design=design, systems={BEST: {"baseline": True}})
    take_turns(study, rating({BEST: 4, SECOND: 4}))
    lock_study(study, None)
    locked = report_of(study)
    assert (locked.decision.outcome, locked.question("accuracy").results.comparisons) == (
        "sealed",
        (),
    )
    unblind_by_command(study)
    found = report_of(study).acceptance
    assert (found.verdict, found.new, found.baseline) == ("accepted", SECOND, BEST)
    assert verified(study, tmp_path)


def test_related_cases_go_out_together_and_count_as_one(tmp_path):
    file = answer_file(70, NAMES[:3])
    cases = tuple(replace(case, group=f"patient {n // 2}") for n, case in enumerate(file.cases))
    study = aimed_study(35, file=replace(file, cases=cases), design={"difference": 0.9})
    released = Counter(Item.objects.values_list("case__group", flat=True))
    assert (len(released), set(released.values())) == (30, {2})
    take_turns(study, CLEAR)
    close(study)
    assert {pair.cases for pair in report_of(study).decision.pairs} <= {30, 35}
    assert verified(study, tmp_path)


def test_a_winner_whose_safety_was_not_shown_is_named_with_that():
    study = aimed_study(30, NAMES[:2], "rubric", analysis={"harm_tolerance": 0.05})
    take_turns(study, rating({BEST: 5, SECOND: 3}))
    close(study)
    assert f"{BEST} was not shown to meet the safety floor." in plain(
        decision_in_words(report_of(study))
    )


def test_a_case_that_nobody_may_review_is_missing_and_does_not_hold_the_look():
    study = aimed_study(30, NAMES[:2])
    for reviewer in reviewers(study) * 2:
        while assignment := take_next(reviewer):
            if assignment.item.case.number == 1:
                skip(assignment, "specialty", "")
            else:
                complete_review(assignment, CLEAR(assignment))
    take_turns(study, CLEAR)
    close(study)
    [pair] = report_of(study).decision.pairs
    assert (pair.decided, pair.cases, pair.missing) == (True, 29, 1)


def test_a_study_that_is_locked_before_its_rules_stop_it_names_no_winner(tmp_path):
    file = answer_file(60, NAMES[:2], fields={n: {"site": "AB"[n % 2]} for n in range(60)})
    study = aimed_study(60, file=file, analysis={"subgroups": ["site"]})
    for reviewer in reviewers(study):
        work(reviewer, CLEAR, 15)
    assert "Looks that may yet be made" in progress_of(study).unfinished
    close(study)
    report = report_of(study)
    assert (report.decision.outcome, report.question("preference").results.winner) == (
        "unfinished",
        None,
    )
    assert '"rank": [' not in json_of(report)
    assert verified(study, tmp_path)


def test_a_paused_batch_holds_back_the_next_lots_and_an_empty_panel_is_a_blocker():
    study = aimed_study(60, NAMES[:2])
    study.batches.update(paused=True)
    assert isinstance(next_step(reviewers(study)[0]), Wait)
    assert study.batches.count() == 1
    study.batches.update(paused=False)
    firsts = Assignment.objects.firsts().filter(item__plan__batch__number=1).to_do()
    while firsts.exists():
        for reviewer in reviewers(study):
            work(reviewer, voting({}), 1)
    Profile.objects.update(paused=True, last_active_at=timezone.now())
    sweep()
    sweep()
    assert any("cannot be staffed" in blocker.what for blocker in progress_of(study).blockers)


def test_no_look_waits_for_reviews_which_nobody_is_left_to_give():
    study = aimed_study(20, NAMES[:2])
    spurned = set(Item.objects.values_list("pk", flat=True)[:3])
    for reviewer in reviewers(study) * 3:
        while isinstance(step := next_step(reviewer), ToReview):
            held = Assignment.objects.get(token=step.token)
            if held.item_id in spurned:
                skip(held, "specialty")
            else:
                complete_review(held, CLEAR(held))
    sweep("adjudication.tasks.sweep")
    assert study.looks.count() == 1
    assert (progress_of(study).blockers, progress_of(study).items_stranded) == ([], 3)


def test_an_item_that_is_annulled_after_the_look_is_said_to_be_still_in_its_lead():
    study = aimed_study(20, NAMES[:2])
    take_turns(study, CLEAR)
    void(study, Item.objects.first(), Item.Voided.ANNULLED)
    close(study)
    report = report_of(study)
    assert (report.decision.pairs[0].cases, report.decision.would_differ_at) == (20, None)
    assert "annulled or corrected after a look" in as_page(report).partition("</section>")[0]


def test_an_item_that_only_one_could_rate_is_no_evidence_for_the_floor():
    study = aimed_study(10, NAMES[:2], "rubric", analysis={"harm_tolerance": 0.5})
    lonely = Item.objects.order_by("case__number")[0]
    for _ in range(2):
        skip(lonely.assignments.live().get(slot=1), "recognised")
    for _ in range(2):
        take_turns(study, rating({BEST: 5, SECOND: 1}))
        sweep("reviews")  # It finds that nobody is left.
    close(study)
    floors = take_snapshot(study, None).design.looks[-1].look.floors
    planned = report_of(study).decision.design.floor_cases
    assert sorted(each.cases for each in floors) == [planned - 1, planned]
