"""Scores by points: a checklist of signed criteria, and an exam with negative marking."""

from collections.abc import Sequence


def checklist_score(points: Sequence[float], met: Sequence[float]) -> float | None:
    """As HealthBench scores an example. It can be negative, and is None with nothing to earn."""
    possible = sum(each for each in points if each > 0)
    earned = sum(each * share for each, share in zip(points, met, strict=True))
    return earned / possible if possible else None


def clipped(mean: float) -> float:
    """Only a mean is clipped: clipping each score would forgive the worst answers."""
    return min(max(mean, 0), 1)


def exam_result(counts: Sequence[int], marks: Sequence[float]) -> tuple[float, float]:
    """The score, and the same in units of one right answer. Right, wrong and blank, in order."""
    score = sum(count * mark for count, mark in zip(counts, marks, strict=True))
    return score, score / marks[0]
