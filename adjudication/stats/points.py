"""Scores by points: a checklist of signed criteria, and an exam with negative marking."""

from collections.abc import Sequence
from dataclasses import dataclass


def checklist_score(points: Sequence[float], met: Sequence[float]) -> float | None:
    """As HealthBench scores an example. It can be negative, and is None with nothing to earn."""
    possible = sum(each for each in points if each > 0)
    earned = sum(each * share for each, share in zip(points, met, strict=True))
    return earned / possible if possible else None


def clipped(mean: float) -> float:
    """Only a mean is clipped: clipping each score would forgive the worst answers."""
    return min(max(mean, 0), 1)


@dataclass(frozen=True)
class ExamResult:
    score: float
    net: float  # in units of one right answer


def exam_result(counts: Sequence[int], marks: Sequence[float]) -> ExamResult:
    """Both are for right, wrong and blank answers. The MIR's marks are 3, -1 and 0."""
    score = sum(count * mark for count, mark in zip(counts, marks, strict=True))
    return ExamResult(score, score / marks[0])
