"""Beginning the next round, with what the earlier study measured."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from statistics import fmean
from typing import Any

from adjudication.kept_reports.builds import sized
from adjudication.looks.pilots import measured_on
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.report.results.harm import counted_units, severity
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import AnswerRow, OtherAnswerRow, Snapshot
from annotate.errors import Refusal
from annotate.grouping import grouped
from cases import access, key
from cases.models import Member, Study
from cases.tables.problems import listed
from reviews.design.scores import as_number
from reviews.forms.questions import Question
from reviews.protocol.design import usual_margin
from reviews.protocol.document import Protocol
from reviews.setup.next_round import Earlier, draft_round
from reviews.setup.round_terms import refuse_unknown_pins
from reviews.setup.rounds import cases_of

_MARGIN_IN_SDS = 0.3


def begin_round(
    study: Study,
    actor: Member | None,
    baseline: str,
    *,
    terms: Mapping[str, float | None] | None = None,
    pinned: Collection[str] = (),
    title: str = "",
    by_a_click: bool = False,
) -> Study:
    """`terms` are settings of [design], such as the margin. One that is None stays as proposed."""
    access.require(actor, access.runs, study)
    check_beginner(actor)
    question_for_a_round(study := Study.objects.get(pk=study.pk))
    if baseline not in (systems := key.names_to_remove(study)):
        raise Refusal(f"{study.slug} has no system named {baseline}. It has {listed(systems)}.")
    answered = {label for label, system in key.answer_ids(study) if system == baseline}
    refuse_unknown_pins(pinned, answered)
    given = {name: value for name, value in (terms or {}).items() if value is not None}
    proposed, found = sized(study, _learnt, study.pk, actor and actor.pk, baseline)
    found |= {label: found.get(label, Earlier())._replace(pinned=True) for label in pinned}
    return draft_round(
        study, actor, baseline, proposed | given, found, title, by_a_click=by_a_click
    )


def check_beginner(actor: Member | None) -> None:
    if actor and not access.begins_rounds(actor):
        raise Refusal("Your account cannot begin studies. Ask the coordinator.")


def question_for_a_round(study: Study) -> Question:
    protocol = Protocol.stored(study.protocol)
    if study.state != Study.State.UNBLINDED:
        raise Refusal(
            f"{study.slug} is not unblinded, so nobody may know its systems’ answers yet."
        )
    if not (question := protocol.aimed if protocol.design else protocol.open_to_an_aim):
        raise Refusal(
            "A round needs a primary preference, scale, number or yes/no question about answers, "
            f"and {study.slug} has none. Copy the study, and compare the two."
        )
    return question


def _learnt(
    study_id: int, member_id: int | None, baseline: str
) -> tuple[dict[str, Any], dict[str, Earlier]]:
    """It takes ids, so that another process can do it."""
    study, actor = Study.objects.get(pk=study_id), Member.objects.filter(pk=member_id or 0).first()
    snapshot, question = take_snapshot(study, actor), question_for_a_round(study)
    quoted = set(cases_of(study).filter(was_quoted=True).values_list("case__label", flat=True))
    found = _found_of(snapshot, baseline, question.name, quoted)
    return _proposed(study, snapshot, question), found


def _proposed(study: Study, snapshot: Snapshot, question: Question) -> dict[str, Any]:
    protocol = Protocol.stored(study.protocol)
    before: dict[str, Any] = protocol.design.model_dump() if protocol.design else {}
    kept = ("sd", "minutes", "measured_in", "max_seconds", "max_cost")
    design = {name: before.get(name) for name in kept}
    design |= {"aim": "non-inferior", "question": question.name}
    # A round's own ratings leave out the answers that did not change, and are few.
    if not (design["sd"] and snapshot.design and snapshot.design.round):
        with suppress(Refusal):
            design |= measured_on(snapshot, study, question)
    spread = float(f"{_MARGIN_IN_SDS * (design['sd'] or 0):.2g}")
    least = min(filter(None, (usual_margin(question), before.get("difference"), spread)))
    stated = before.get("margin") or protocol.analysis.margins.get(question.name)
    return design | {"margin": stated or least}


def _found_of(
    snapshot: Snapshot, baseline: str, question: str, quoted_before: set[str]
) -> dict[str, Earlier]:
    """By case. `quoted_before` are those that the reports of still earlier rounds quote."""
    kept = with_points(without_excluded(snapshot))
    units, case_of = units_by_question(kept), _answers_as(snapshot, baseline)
    ratings = grouped(
        (case_of.get(unit.answer or ""), as_number(value, None))
        for row in kept.questions
        if question == (row.score_of or row.name) and row.about == "answer"
        for unit in units[row.name] * (not row.per_criterion)
        for value in unit.first.values()
    )
    harmed = {
        case_of.get(unit.answer or "")
        for row in kept.questions
        if row.type == "harm"
        for unit in counted_units(row, units[row.name])
        if severity(row, unit) >= row.severe_threshold
    }
    quoted = {case_of.get(row.answer) for row in snapshot.flagged_texts} | quoted_before
    found = {
        case: Earlier(
            fmean(ratings[case]) if ratings[case] else None, case in harmed, case in quoted
        )
        for case in case_of.values()
    }
    return found | dict(_inherited(snapshot, baseline, found))


def _inherited(
    snapshot: Snapshot, baseline: str, found: Mapping[str, Earlier]
) -> Iterator[tuple[str, Earlier]]:
    """After a round: its pins, and what it knew of answers that it had no need to rate."""
    if not ((design := snapshot.design) and design.round):
        return
    for row in design.round.cases:
        now = found.get(row.case, Earlier())._replace(pinned=row.pinned)
        if row.unchanged or baseline == design.systems[1]:
            score = row.earlier_score if now.earlier_score is None else now.earlier_score
            now = now._replace(earlier_score=score, did_harm=now.did_harm or row.did_harm)
        yield row.case, now


def _answers_as(snapshot: Snapshot, system: str) -> dict[str, str]:
    """The case of each answer that is this system's, or the same as its own."""
    cases = snapshot.design.round.cases if snapshot.design and snapshot.design.round else ()
    same = {row.case for row in cases if row.unchanged}
    rows: tuple[AnswerRow | OtherAnswerRow, ...] = (*snapshot.answers, *snapshot.other_answers)
    return {r.answer: r.case for r in rows if r.system == system or r.case in same}
