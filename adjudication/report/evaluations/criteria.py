"""Physicians' rubrics, scored as HealthBench scores them."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import ByAnswer, Mean, Rated, only, with_cases
from adjudication.report.results.scores import number_for
from adjudication.snapshot.points import points_by_case, score_of
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.estimate import clipped

_COLUMNS = SYSTEM, Column("score", "Score", "decimal", plotted=True), CASES
_MOST_PARTS = 30  # axes, or themes


def describe(rated: Rated) -> Evaluation | None:
    scored = {row.score_of for row in rated.snapshot.questions}
    checklists = [row for row in rated.snapshot.questions if row.name in scored]
    if not checklists:
        return None
    met = _met(rated, checklists)
    whole = _scores(rated, met, None)
    axes = sorted({row.axis for row in rated.snapshot.criteria} - {""})[:_MOST_PARTS]
    by_axis = [(a.capitalize(), *row) for a in axes for row in _rows(rated, _scores(rated, met, a))]
    themes = _themes(rated)
    by_theme = [(t, *row) for t in themes for row in _rows(rated, only(whole, themes[t]))]
    note = (
        "An answer can score below zero. Only the mean is clipped to between 0 and 1; systems "
        "are compared before that, under Results by system."
    )
    if unscored := len(met) - len(whole):
        note += f" Left out, with no positive criterion: {unscored:,} of the answers."
    alone = "From that axis’s criteria alone. A case with no positive one on it is left out."
    tables = (
        FigureTable.of_rows("overall", "Overall score", _COLUMNS, _rows(rated, whole), note),
        FigureTable.of_rows("axes", "By axis", (Column("axis", "Axis"), *_COLUMNS), by_axis, alone),
        FigureTable.of_rows("themes", "By theme", (Column("theme", "Theme"), *_COLUMNS), by_theme),
    )
    lead = (
        "Adapted from HealthBench. An answer’s score is the points of the criteria that it meets, "
        "over the sum of the positive points. A fault that is met costs its points."
    )
    return Evaluation("criteria", "Rubric scores", lead, tuple(t for t in tables if t.rows))


def _met(rated: Rated, checklists: list[QuestionRow]) -> dict[str, dict[int, float]]:
    found: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for checklist in checklists:
        for unit, value in rated.final_scores(checklist, number_for(checklist)):
            found[unit.answer or ""][unit.criterion].append(value)
    return {a: {n: fmean(values) for n, values in each.items()} for a, each in found.items()}


def _scores(rated: Rated, met: dict[str, dict[int, float]], axis: str | None) -> ByAnswer:
    points = points_by_case(rated.snapshot, axis)
    scores = {a: score_of(ticks, points[rated.case_of[a]]) for a, ticks in met.items()}
    return {answer: score for answer, score in scores.items() if score is not None}


def _themes(rated: Rated) -> dict[str, list[str]]:
    """A case may have several, with semicolons between."""
    given = {
        row.case: row.fields.get("theme") or row.fields.get("themes", "")
        for row in rated.snapshot.cases
    }
    found = defaultdict(list)
    for answer, case in rated.case_of.items():
        for theme in filter(None, map(str.strip, given.get(case, "").split(";"))):
            found[theme.replace("_", " ").capitalize()].append(answer)
    return dict(sorted(found.items())[:_MOST_PARTS])


def _rows(rated: Rated, scores: ByAnswer) -> list[tuple[str, Mean, int]]:
    return with_cases({system: _clipped(mean) for system, mean in rated.mean(scores).items()})


def _clipped(mean: Mean) -> Mean:
    interval = (clipped(mean.ci[0]), clipped(mean.ci[1])) if mean.ci else None
    return replace(mean, value=clipped(mean.value or 0), ci=interval)
