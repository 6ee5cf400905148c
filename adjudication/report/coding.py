"""How a question's values become the numbers that agreement is measured on."""

from collections.abc import Callable
from dataclasses import dataclass, field

from adjudication.report.harm import severe_threshold
from adjudication.report.units import CHOICES_OF_ANSWER, Unit, answer_of
from adjudication.snapshot.tables import QuestionRow, Value
from adjudication.stats.ratings import Scale

EITHER_ANSWER = "One of the two answers"


@dataclass(frozen=True)
class Coding(Scale):
    # A value's place among the labels, or a number as it is.
    code_of: Callable[[Unit, Value], float] = field(kw_only=True)


def coding_for(question: QuestionRow, units: list[Unit], systems: dict[str, str]) -> Coding:
    if question.type == "number":
        return Coding((), "interval", code_of=lambda _, value: float(value))
    if question.type == "preference":
        return _preference_coding(question, units, systems)
    if question.margin_of:
        return _grade_coding(question, units, systems)
    position = {option.value: index for index, option in enumerate(question.options)}
    return Coding(
        labels=tuple(option.label for option in question.options),
        code_of=lambda _, value: position[value],
        level="ordinal" if question.type in ("scale", "harm") else "nominal",
        flag=question.type == "yes_no",
    )


def severe_harm_coding(question: QuestionRow) -> Coding:
    threshold = severe_threshold(question)
    return Coding(
        labels=("Not severe", "Severe"),
        code_of=lambda _, value: int(int(value) >= threshold),
        flag=True,
    )


def _preference_coding(question: QuestionRow, units: list[Unit], systems: dict[str, str]) -> Coding:
    undecided = [option for option in question.options if option.value not in CHOICES_OF_ANSWER]
    undecided_labels = tuple(option.label for option in undecided)
    values: list[Value] = [*CHOICES_OF_ANSWER, *(option.value for option in undecided)]
    if not (names := _the_two_systems(units, systems)):
        return Coding(
            labels=(EITHER_ANSWER, EITHER_ANSWER, *undecided_labels),
            code_of=lambda _, value: values.index(value),
            mirror=(1, 0, *range(2, len(values))),
        )

    def code_of(unit: Unit, value: Value) -> int:
        chosen = _system_of(unit, value, systems)
        return values.index(value) if chosen is None else names.index(chosen)

    return Coding((*names, *undecided_labels), code_of=code_of)


def _grade_coding(question: QuestionRow, units: list[Unit], systems: dict[str, str]) -> Coding:
    """For a winner and its margin as one scale, which `snapshot.grades` makes."""
    grades = [int(option.value) for option in question.options]
    names = _the_two_systems(units, systems)
    winners = names or [EITHER_ANSWER] * 2
    labels = tuple(
        f"{winners[grade > 0]}, {option.label}" if grade else option.label
        for grade, option in zip(grades, question.options, strict=True)
    )

    def code_of(unit: Unit, value: Value) -> int:
        swapped = bool(names) and _system_of(unit, "answer_1", systems) != names[0]
        return grades.index(-int(value) if swapped else int(value))

    mirror = () if names else tuple(grades.index(-grade) for grade in grades)
    return Coding(labels, "ordinal", mirror=mirror, code_of=code_of)


def _the_two_systems(units: list[Unit], systems: dict[str, str]) -> list[str]:
    """Empty unless every pair is of the same two."""
    names = sorted(set(systems.values()))
    always_the_same_two = len(names) == 2 and all(
        {_system_of(unit, target, systems) for target in CHOICES_OF_ANSWER} == set(names)
        for unit in units
    )
    return names if always_the_same_two else []


def _system_of(unit: Unit, target: Value, systems: dict[str, str]) -> str | None:
    return systems.get(answer_of(unit.item, target) or "")
