"""Scores by points: a checklist of signed criteria, and an exam with negative marking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean


def checklist_score(points: Sequence[float], met: Sequence[bool]) -> float | None:
    """As HealthBench scores an example. It can be negative, and is None with nothing to earn."""
    possible = sum(each for each in points if each > 0)
    earned = sum(each for each, is_met in zip(points, met, strict=True) if is_met)
    return earned / possible if possible else None


def overall_score(scores: Iterable[float | None]) -> float | None:
    """Only the mean is clipped: clipping each score would forgive the worst answers."""
    defined = [score for score in scores if score is not None]
    return min(max(fmean(defined), 0), 1) if defined else None


@dataclass(frozen=True)
class ExamResult:
    score: int
    net: float
    accuracy: float | None


def exam_result(correct: int, wrong: int, blank: int) -> ExamResult:
    """As the MIR is marked: three points for a right answer, and one off for a wrong one."""
    asked = correct + wrong + blank
    return ExamResult(3 * correct - wrong, correct - wrong / 3, correct / asked if asked else None)
