"""How each answer fared in its case, by the ratings and rules that the report counts."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from statistics import fmean

from adjudication.casebook.shapes import JudgedAnswer, JudgedCase
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.sitting import Sitting
from adjudication.report.ratings.units import Unit
from adjudication.report.results.ballots import points
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.harm import counted_units, severity
from adjudication.report.results.scores import number_for
from adjudication.snapshot.tables import QuestionRow, Snapshot
from annotate.grouping import grouped

Answers = Mapping[str, JudgedAnswer]  # by the snapshot's name for each


def deciding_question(snapshot: Snapshot) -> QuestionRow | None:
    """The first primary question that can put one answer above another, or else any that can."""
    able = [
        question
        for question in snapshot.questions
        if question.favourable and not (question.condition or question.per_criterion)
        if question.type == "preference"
        or (question.about == "answer" and question.type in ("scale", "number", "yes_no", "harm"))
    ]
    chosen = min(able, key=lambda q: (not q.primary, q.type != "preference"), default=None)
    return None if snapshot.exam else chosen


def leader_of(rated: Rated) -> str:
    """Whichever system the report lists first, whether or not its lead is sure."""
    if len(rated.systems) < 2:
        return ""
    if rated.snapshot.exam:
        sitting = Sitting(rated)
        return sitting.systems[int(sitting.correct(sitting.scored).sum(axis=0).argmax())]
    if (deciding := deciding_question(rated.snapshot)) is None:
        return ""
    needed = (q for q in rated.snapshot.questions if q.primary or q.type == "harm" or q == deciding)
    results = results_by_system(rated.snapshot, needed, rated.units).get(deciding)
    return (results.winner or results.systems[0].name) if results and results.cases else ""


def add_outcomes(cases: Mapping[str, JudgedCase], answers: Answers, rated: Rated) -> None:
    _add_harm(answers, rated)
    for label, spreads in grouped(_spreads(rated)).items():
        cases[label].disagreement = fmean(spreads)
    if exam := rated.snapshot.exam:
        for label, key in exam.keys.items():
            cases[label].key = key
        for name, answer in answers.items():
            answer.chosen = rated.chosen.get(name, "")
            if name in rated.passes:
                answer.outcome = "right" if rated.passes[name] else "wrong"
    elif deciding := deciding_question(rated.snapshot):
        if deciding.type == "preference":
            _add_votes(answers, rated, deciding)
        else:
            _add_scores(cases, answers, rated, deciding)
        for answer in answers.values():
            if (pairs := answer.pairs).total:
                answer.outcome = "lost" if pairs.lost else "tied" if pairs.tied else "won"


def severities(rated: Rated, question: QuestionRow) -> Iterator[tuple[Unit, int]]:
    for unit in counted_units(question, rated.units[question.name]):
        yield unit, severity(question, unit)


def _add_harm(answers: Answers, rated: Rated) -> None:
    for question in (row for row in rated.snapshot.questions if row.type == "harm"):
        labels = {option.value: option.label for option in question.options}
        for unit, level in severities(rated, question):
            if answer := answers.get(unit.answer or ""):
                answer.severe |= level >= question.severe_threshold
                if answer.severity is None or level > answer.severity:
                    answer.severity, answer.harm = level, labels[level]


def _add_votes(answers: Answers, rated: Rated, deciding: QuestionRow) -> None:
    """A pair goes by its verdict, or without one by its first votes."""
    for question in rated.wordings(deciding.declared_name):
        for unit in rated.scored(question):
            verdict = unit.verdict.value if unit.verdict else None
            for target in ("answer_1", "answer_2"):
                answer = answers[unit.item.answer(target) or ""]
                leads = [points(question, vote, target) - 0.5 for vote in unit.first.values()]
                for lead in leads:
                    answer.votes.add(lead)
                answer.pairs.add(points(question, verdict, target) - 0.5 if verdict else sum(leads))


def _add_scores(
    cases: Mapping[str, JudgedCase], answers: Answers, rated: Rated, deciding: QuestionRow
) -> None:
    if deciding.type == "harm":
        levels = grouped((unit.answer or "", level) for unit, level in severities(rated, deciding))
        scores = {name: float(max(own)) for name, own in levels.items()}
    else:
        scores = rated.values(deciding.declared_name, number_for)
    for name in scores.keys() & answers.keys():
        answers[name].score = round(scores[name], 9)
        if deciding.type == "yes_no":
            answers[name].score_in_words = {0.0: "No", 1.0: "Yes"}.get(scores[name], "Split")
        elif deciding.type == "harm":
            answers[name].score_in_words = answers[name].harm
    sign = 1 if deciding.favourable == "high" else -1
    for case in cases.values():
        for one, other in permutations(case.answers.values(), 2):
            if one.score is not None and other.score is not None:
                one.pairs.add(sign * (one.score - other.score))


def _spreads(rated: Rated) -> Iterator[tuple[str, float]]:
    """By case: how far apart each unit's first ratings lie, on the key questions if it has any."""
    closed = [q for q in rated.snapshot.questions if q.type != "text" and not q.margin_of]
    for question in [q for q in closed if q.key] or closed:
        for unit in rated.units[question.name]:
            if len(unit.first) > 1:
                yield unit.item.case, _spread(question, unit)


def _spread(question: QuestionRow, unit: Unit) -> float:
    given = set(unit.first.values())
    if len(given) == 1:
        return 0
    if question.type == "preference":
        places, width = [points(question, vote, "answer_1") for vote in given], 1.0
    elif question.type in ("scale", "harm"):
        places, width = [*map(float, given)], len(question.options) - 1
    elif question.limits:
        places, width = [*map(float, given)], question.limits[1] - question.limits[0]
    else:
        return 1
    return min(1, (max(places) - min(places)) / width)
