"""Gives each question the kind of results by system that its type calls for."""

from collections.abc import Iterable
from dataclasses import replace

from adjudication.report.ratings.units import Scoring, Unit
from adjudication.report.results.from_looks import by_the_looks
from adjudication.report.results.harm import floors_by_system, harm_results
from adjudication.report.results.preferences import preference_results
from adjudication.report.results.ranks import Results, rank_systems
from adjudication.report.results.scores import choice_results, score_results
from adjudication.snapshot.tables import QuestionRow, Snapshot


def results_by_system(
    snapshot: Snapshot, questions: Iterable[QuestionRow], units: dict[str, list[Unit]]
) -> dict[QuestionRow, Results]:
    """Empty while systems are not shown. `questions` must hold every primary and harm one."""
    if not snapshot.systems_by_answer:
        return {}
    found = {}
    for question in questions:
        scoring = Scoring.of(snapshot, question, rated := units[question.name])
        if results := question_results(scoring, snapshot.analysis.harm_tolerance):
            unanswerable = {unit.item.item for unit in rated if unit.unanswerable}
            results = replace(results, unanswerable=len(unanswerable))
            found[question] = _unranked(results) if question.condition else results
    late = snapshot.late_systems
    final = snapshot.study.state != "open" and not late.unnamed
    ranked = rank_systems(found, final, late.names)
    found = {question: by_the_looks(snapshot, question, ranked[question]) for question in ranked}
    floors = floors_by_system(found.items())
    return {
        question: replace(results, winner_floor=floors.get(results.winner or ""))
        for question, results in found.items()
    }


def _unranked(results: Results) -> Results:
    """Each system meets a condition on different answers, so none can be called the better."""
    by_name = sorted(results.systems, key=lambda system: system.name)
    return replace(results, systems=tuple(by_name), favourable=None)


def question_results(scoring: Scoring, tolerance: float | None = None) -> Results | None:
    if scoring.question.per_criterion:
        return None  # A yes is good on one criterion and bad on another, and they differ in weight.
    match scoring.question.type, scoring.question.about:
        case "preference", _:
            return preference_results(scoring.answerable)
        case "scale" | "number" | "yes_no", "answer":
            return score_results(scoring.answerable)
        case "choice", "answer":
            return choice_results(scoring.answerable)
        case "harm", "answer":
            return harm_results(scoring, tolerance)
    return None
