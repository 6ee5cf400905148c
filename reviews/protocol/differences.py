"""A difference or a margin as people type it, on a page or in a command."""

from annotate.errors import Refusal
from reviews.forms.questions import Question
from reviews.protocol.design import span_of


def unit_of(question: Question) -> str:
    if question.is_preference:
        return "as the favoured side’s percentage of the votes: 60 is 60% against 40%"
    if question.has_mean:
        return f"in {question.unit or 'points of the scale'}"
    return "in percentage points: 10 is 80% against 70%"


def as_typed(size: float, question: Question) -> float:
    shown = 50 + 50 * size if question.is_preference else size if question.has_mean else 100 * size
    return int(rounded) if (rounded := float(f"{shown:.3g}")).is_integer() else rounded


def from_typed(typed: float, question: Question) -> float:
    """In the protocol's unit. A share in place of a percentage is out of range."""
    if question.is_preference:
        size, fits, limits = typed / 50 - 1, 50.1 <= typed <= 99, "from 50.1 to 99"
    elif question.has_mean:
        span = span_of(question)
        size, fits, limits = typed, 1e-9 <= typed < span, f"above 0 and below {span:g}"
    else:
        size, fits, limits = typed / 100, 1 <= typed <= 99, "from 1 to 99"
    if not fits:
        raise Refusal(f"Give a number {limits}, {unit_of(question)}.")
    return round(size, 9)
