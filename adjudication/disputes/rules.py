"""When reviews need a third expert, and what they come to. Plain values in and out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from reviews.forms.definition import FormDefinition
from reviews.forms.questions import CANNOT_JUDGE, Question, Ratings, Target, Value

Method = Literal[
    "single",
    "agreement",
    "mean",
    "majority",
    "adjudication",
    "worst",
    "split",
    "unrated",
    "unanswerable",
]
Key = tuple[str, Target]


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
    value: Value | None
    method: Method


def escalating(form: FormDefinition, review: Ratings) -> Ratings:
    """Its ratings of harm that always go to a third expert."""
    return {
        key: review[key]
        for key, question in _asked(form).items()
        if _escalates(question, _at(key, [review]))
    }


def grounds_for_dispute(
    form: FormDefinition, firsts: Sequence[Ratings], flags: Sequence[Ratings] = ()
) -> Grounds:
    """`flags` are the item's other blind reviews, such as repeats. Only their harm counts."""
    found = [
        _grounds(question, _at(key, firsts), len(firsts)) for key, question in _asked(form).items()
    ]
    harm = any(g.harm for g in found) or any(escalating(form, flag) for flag in flags)
    return Grounds(any(g.disagreement for g in found), harm)


def left_open(
    form: FormDefinition, firsts: Sequence[Ratings], third: Ratings, flags: Sequence[Ratings] = ()
) -> list[Key]:
    """What a blind third opinion cannot settle: harm, and disputes that still have no majority.

    Nor can it settle written answers, since the one that is outvoted may be acceptable too.
    """
    return [
        key
        for key, question in _asked(form).items()
        if question.is_text
        or _escalates(question, (values := _at(key, [*firsts, third])) + _at(key, flags))
        or (_grounds(question, _at(key, firsts), len(firsts)) and _majority(values) is None)
    ]


def settle(
    form: FormDefinition,
    firsts: Sequence[Ratings],
    third: Ratings | None = None,
    final: Ratings | None = None,
    flags: Sequence[Ratings] = (),
) -> list[Ruling]:
    """A ruling on every question but comments. `final` has a value for all that was left open."""
    if third is None and grounds_for_dispute(form, firsts, flags):
        raise ValueError("A disputed item cannot be settled without a third opinion.")
    still_open = left_open(form, firsts, third, flags) if third is not None else []
    if not set(still_open) <= (final or {}).keys():
        raise ValueError("This item cannot be settled without the second stage.")
    rulings: dict[Key, Ruling] = {}
    for key, question in _asked(form).items():
        if final and key in still_open:
            rulings[key] = Ruling(*key, final[key], "adjudication")
        elif _is_moot(question, key[1], rulings):
            rulings[key] = Ruling(*key, None, "unrated")
        else:
            values, third_value = _at(key, firsts), _at(key, [third or {}])
            rulings[key] = Ruling(*key, *_rule(question, values, third_value, len(firsts)))
    return list(rulings.values())


def _is_moot(question: Question, target: Target, rulings: dict[Key, Ruling]) -> bool:
    """A follow-up to an answer that has been overruled, such as how likely "no harm" is."""
    trigger = rulings.get((question.when.question, target)) if question.when else None
    if not (question.when and trigger and trigger.method in ("majority", "adjudication")):
        return False
    value = "winner" if trigger.value in ("answer_1", "answer_2") else trigger.value
    return value not in question.when.values


def unanswerable(form: FormDefinition) -> list[Ruling]:
    return [Ruling(*key, None, "unanswerable") for key in _asked(form)]


def _asked(form: FormDefinition) -> dict[Key, Question]:
    return {
        (question.name, target): question
        for question in form.as_rated()
        if question.has_verdict
        for target in form.targets(question)
    }


def _at(key: Key, reviews: Sequence[Ratings]) -> list[Value]:
    """Without those who could not judge, or were not asked."""
    return [r[key] for r in reviews if r.get(key, CANNOT_JUDGE) != CANNOT_JUDGE]


def _grounds(question: Question, values: Sequence[Value], reviews: int) -> Grounds:
    if not values:
        return Grounds(disagreement=False, harm=False)
    way = question.settled_by(reviews)
    needs_a_third = way == "adjudication" or (way == "majority" and _majority(values) is None)
    return Grounds(
        disagreement=question.key and needs_a_third and _disagree(question, values),
        harm=_escalates(question, values),
    )


def wording_key(text: Value) -> frozenset[str]:
    """Its lines, whatever their order, capitals, spacing or final stop. Signs count: HIV+, HIV-."""
    lines = (" ".join(line.casefold().split()).rstrip(".") for line in str(text).splitlines())
    return frozenset(filter(None, lines))


def _disagree(question: Question, values: Sequence[Value]) -> bool:
    if question.is_text:
        return len(set(map(wording_key, values))) > 1
    if question.gap:
        # Rounded, since 0.3 - 0.1 falls just short of 0.2 in binary.
        return round(max(map(float, values)) - min(map(float, values)), 9) >= question.gap
    if question.cutoff is not None:
        return len({float(value) >= question.cutoff for value in values}) > 1
    if question.opposite_winners:
        return {"answer_1", "answer_2"} <= set(values)
    return len(set(values)) > 1


def _escalates(question: Question, values: Sequence[Value]) -> bool:
    least = question.escalate_from
    return least is not None and any(int(value) >= least for value in values)


def _rule(
    question: Question, values: Sequence[Value], third: Sequence[Value], reviews: int
) -> tuple[Value | None, Method]:
    if not values:
        return None, "unrated"
    if len(set(values)) == 1 or question.is_text:  # Other wordings were left open.
        return values[0], "agreement" if len(values) > 1 else "single"
    if not _grounds(question, values, reviews):
        if question.has_mean and question.settle != "majority":
            return fmean(map(float, values)), "mean"
        if question.is_harm and question.settle != "majority":
            return max(map(int, values)), "worst"
        if (majority := _majority(values)) is not None:
            return majority, "majority"
    majority = _majority([*values, *third])
    return (None, "split") if majority is None else (majority, "majority")


def _majority(values: Sequence[Value]) -> Value | None:
    value, votes = Counter(values).most_common(1)[0]
    return value if 2 * votes > len(values) else None
