"""When reviews need a third expert, and what they come to. Plain values in and out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from reviews.forms.definition import SEVERE_HARM, FormDefinition, Question, Ratings, Target, Value

Method = Literal["agreement", "mean", "majority", "adjudication", "worst", "split"]


@dataclass(frozen=True)
class Grounds:
    disagreement: bool
    harm: bool

    def __bool__(self) -> bool:
        return self.disagreement or self.harm


@dataclass(frozen=True)
class Ruling:
    question: str
    target: Target
    value: Value | float | None
    method: Method


def grounds_for_dispute(form: FormDefinition, firsts: Sequence[Ratings]) -> Grounds:
    found = [_grounds(question, values) for question, _, values in _compare(form, firsts)]
    return Grounds(any(g.disagreement for g in found), any(g.harm for g in found))


def settle(
    form: FormDefinition, firsts: Sequence[Ratings], third: Ratings | None = None
) -> list[Ruling]:
    """A ruling on every question but free text. A disputed item needs its `third` opinion."""
    return [
        Ruling(
            question.name,
            target,
            *_rule(question, values, third[question.name, target] if third else None),
        )
        for question, target, values in _compare(form, firsts)
    ]


def _compare(
    form: FormDefinition, firsts: Sequence[Ratings]
) -> Iterator[tuple[Question, Target, list[Value]]]:
    for question in form.as_rated():
        if question.type != "text":
            for target in form.targets(question):
                yield question, target, [ratings[question.name, target] for ratings in firsts]


def _grounds(question: Question, values: Sequence[Value]) -> Grounds:
    return Grounds(
        disagreement=question.key and len(set(values)) > 1,
        harm=any(_is_severe(question, value) for value in values),
    )


def _is_severe(question: Question, value: Value) -> bool:
    return question.type == "harm" and int(value) >= SEVERE_HARM


def _rule(
    question: Question, values: Sequence[Value], third: Value | None
) -> tuple[Value | float | None, Method]:
    if _grounds(question, values):
        if third is None:
            raise ValueError("A disputed question cannot be settled without a third opinion.")
        # One expert does not overrule two who both found severe harm.
        if _is_severe(question, least := min(values)) and int(third) < int(least):
            return least, "majority"
        return third, "adjudication"
    if third is not None and _is_severe(question, third):
        return third, "worst"  # Called for something else, they saw what the others missed.
    if len(set(values)) == 1:
        return values[0], "agreement"
    if question.type == "scale":
        return fmean(map(int, values)), "mean"
    if question.type == "harm":
        return max(map(int, values)), "worst"
    majority = _majority(values if third is None else [*values, third])
    return (None, "split") if majority is None else (majority, "majority")


def _majority(values: Sequence[Value]) -> Value | None:
    value, votes = Counter(values).most_common(1)[0]
    return value if 2 * votes > len(values) else None
