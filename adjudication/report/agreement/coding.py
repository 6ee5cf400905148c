"""How a question's values become the numbers that agreement is measured on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import Option, QuestionRow, Value
from adjudication.stats.ratings import Scale

EITHER_ANSWER = "One of the two answers"
_OTHER_ANSWER: dict[Value, Value] = {"answer_1": "answer_2", "answer_2": "answer_1"}


@dataclass(frozen=True)
class Coding(Scale):
    # A value's place among the labels, or a number as it is.
    code_of: Callable[[Unit, Value], float] = field(kw_only=True)


def coding_for(question: QuestionRow) -> Coding:
    """It reads nothing of the key, so agreement is the same before and after the lock."""
    if question.type == "number":
        return Coding((), "interval", code_of=lambda _, value: float(value))
    position = {option.value: index for index, option in enumerate(question.options)}
    if question.type == "preference" or question.margin_of:
        scale = mirrored_scale(question.options, graded=bool(question.margin_of))
        return Coding(**vars(scale), code_of=lambda _, value: position[value])
    return Coding(
        labels=tuple(option.label for option in question.options),
        code_of=lambda _, value: position[value],
        level="ordinal" if question.type in ("scale", "harm") else "nominal",
        flag=question.type == "yes_no",
    )


def severe_harm_coding(question: QuestionRow) -> Coding:
    least = question.severe_threshold
    return Coding(("Not severe", "Severe"), flag=True, code_of=lambda _, v: int(int(v) >= least))


def mirrored_scale(options: Sequence[Option], *, graded: bool) -> Scale:
    """For a preference, or for its winner and margin as one scale (see `snapshot.grades`)."""
    values = [option.value for option in options]
    swapped = [-int(value) if graded else _OTHER_ANSWER.get(value, value) for value in values]
    labels = tuple(
        option.label if option.value == twin else EITHER_ANSWER + f", {option.label}" * graded
        for option, twin in zip(options, swapped, strict=True)
    )
    return Scale(labels, "ordinal" if graded else "nominal", mirror=(*map(values.index, swapped),))


def decoded_coding(
    question: QuestionRow, units: list[Unit], systems: dict[str, str]
) -> Coding | None:
    """Each vote as one for a system. None unless every pair is of the same two."""
    names = set(systems.values())
    if question.type != "preference" or len(names) != 2:
        return None
    if any(systems[unit.item.answer_1] == systems[unit.item.answer_2 or ""] for unit in units):
        return None
    blind, first = coding_for(question), min(names)

    def code_of(unit: Unit, value: Value) -> float:
        place = int(blind.code_of(unit, value))
        return place if systems[unit.item.answer_1] == first else blind.mirror[place]

    return replace(blind, mirror=(), code_of=code_of)
