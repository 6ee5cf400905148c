"""Sums a checklist of criteria into a score, which is then reported like any other number."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from adjudication.snapshot.tables import QuestionRow, RatingRow, Snapshot, Target, VerdictRow
from annotate.grouping import grouped

Met = Mapping[int, float]  # by criterion: 1, 0, or the share of reviewers who found it met


def checklist_score(points: Sequence[float], met: Sequence[float]) -> float | None:
    """As HealthBench scores an example. It can be negative, and is None with nothing to earn."""
    possible = sum(each for each in points if each > 0)
    earned = sum(each * share for each, share in zip(points, met, strict=True))
    return earned / possible if possible else None


def score_of(met: Met, points: Mapping[int, float]) -> float | None:
    if not points.keys() <= met.keys():
        return None
    return checklist_score([*points.values()], [met[number] for number in points])


def points_by_case(snapshot: Snapshot, axis: str | None = None) -> dict[str, dict[int, float]]:
    points: dict[str, dict[int, float]] = defaultdict(dict)
    for row in snapshot.criteria:
        if axis in (None, row.axis):
            points[row.case][row.number] = row.points
    return points


def with_points(snapshot: Snapshot) -> Snapshot:
    """The score takes over as the primary question. A checklist of faults is not scored."""
    for checklist in snapshot.questions:
        scored = checklist.per_criterion and not checklist.per_step
        if scored and checklist.favourable != "low" and snapshot.criteria:
            snapshot = _with_score(snapshot, checklist)
    return snapshot


def _with_score(snapshot: Snapshot, checklist: QuestionRow) -> Snapshot:
    stem, at, version = checklist.name.partition("@")
    score = replace(
        checklist,
        name=f"{stem}.score{at}{version}",
        label="Rubric score",
        type="number",
        options=(),
        favourable="high",
        key=False,
        limits=(0, 1),
        per_criterion=False,
        score_of=checklist.name,
    )
    questions = list(snapshot.questions)
    place = questions.index(checklist)
    questions[place : place + 1] = score, replace(checklist, primary=False)
    ratings = (*snapshot.ratings, *_ratings(snapshot, score))
    verdicts = (*snapshot.verdicts, *_verdicts(snapshot, score))
    return replace(snapshot, questions=tuple(questions), ratings=ratings, verdicts=verdicts)


def _ratings(snapshot: Snapshot, score: QuestionRow) -> Iterator[RatingRow]:
    points, case_of = points_by_case(snapshot), {row.item: row.case for row in snapshot.items}
    item_of = {row.review: row.item for row in snapshot.reviews}
    met: dict[tuple[str, Target], dict[int, float]] = defaultdict(dict)
    for row in snapshot.ratings:
        if row.question == score.score_of and row.criterion:
            met[row.review, row.target][row.criterion] = row.value == "yes"
    for (review, target), ticks in met.items():
        if (value := score_of(ticks, points[case_of[item_of[review]]])) is not None:
            yield RatingRow(review, score.name, target, value)


def _verdicts(snapshot: Snapshot, score: QuestionRow) -> Iterator[VerdictRow]:
    """Only where a third expert had a part. Elsewhere the mean of the first scores is right."""
    points, case_of = points_by_case(snapshot), {row.item: row.case for row in snapshot.items}
    thirds = {row.item for row in snapshot.reviews if row.purpose == "adjudication"}
    firsts = {row.review: row.item for row in snapshot.reviews if row.purpose == "first"}
    own = (r for r in snapshot.ratings if r.question == score.score_of and r.review in firsts)
    given = grouped(((firsts[r.review], r.target, r.criterion), r.value) for r in own)
    met: dict[tuple[str, Target], dict[int, float]] = defaultdict(dict)
    for row in snapshot.verdicts:
        if row.question == score.score_of and row.item in thirds and row.criterion:
            values = [row.value] if row.value else given[row.item, row.target, row.criterion]
            if values and row.method != "unanswerable":
                met[row.item, row.target][row.criterion] = fmean(v == "yes" for v in values)
    for (item, target), ticks in met.items():
        if (value := score_of(ticks, points[case_of[item]])) is not None:
            yield VerdictRow(item, score.name, target, value, "adjudication")
