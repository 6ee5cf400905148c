"""The editor's choice of the responses after which a question is asked."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotate.errors import Refusal
from cases.protocol import validate
from frontend.pages.setup.scale_points import in_numbers
from reviews.forms.questions import CANNOT_JUDGE, Question, Value

Written = dict[str, Any]
STORED_AS = "stored_as"  # a question's name in the protocol, whatever it is now called
_MOST_OFFERED = 10  # of the questions just before
_OTHER_WORDS: dict[Value, str] = {"winner": "Either answer", CANNOT_JUDGE: "Cannot judge"}


def responses_in(written: Mapping[str, Any]) -> dict[str, str]:
    """Those that another question can follow, by the value of their tick box."""
    given = in_numbers(dict(written))[0]
    settings = {k: v for k, v in given.items() if v != "" and k not in ("when", STORED_AS)}
    try:
        question = validate(Question, settings, "")
    except Refusal:  # It is new, or not yet complete.
        return {}
    labels = _OTHER_WORDS | {option.value: option.label for option in question.choices}
    values = [] if question.each_step else question.conditions
    return {
        json.dumps([question.name, value]): f"{question.label} {labels.get(value, value)}"
        for value in values + [CANNOT_JUDGE] * question.cannot_judge
    }


def ticked(written: Mapping[str, Any]) -> list[str]:
    when = written.get("when") or {"values": ()}
    return [json.dumps([when["question"], value]) for value in when["values"]]


def offered_after(earlier: Sequence[dict[str, str]], own: Sequence[str]) -> dict[str, str]:
    """`earlier` has the responses to each question before this one, and `own` its ticks."""
    near = [each for each in earlier if each][-_MOST_OFFERED:]
    chosen = (each for each in earlier if each in near or not each.keys().isdisjoint(own))
    return {value: label for each in chosen for value, label in each.items()}


def condition_of(ticks: Sequence[str]) -> Written | None:
    if not (chosen := [json.loads(tick) for tick in ticks]):
        return None
    if len({name for name, _ in chosen}) > 1:
        raise Refusal("Tick responses to one question only.")
    return {"question": chosen[0][0], "values": [value for _, value in chosen]}


def follow(entered: Sequence[Written], shown: Sequence[Written]) -> None:
    """Each condition stays with its question's name, and with its options' words."""
    before = {old.get("name"): (old, new) for old, new in zip(shown, entered, strict=True)}
    for question in entered:
        if (when := question.get("when")) and when["question"] in before:
            old, new = before[when["question"]]
            options = old.get("options", ()), new.get("options", ())
            question["when"] = {
                "question": new.get("name") or when["question"],
                "values": [*_moved(when["values"], *options, question.get("label", ""))],
            }


def _moved(
    values: Sequence[int | str], old: Sequence[str], new: Sequence[str], label: str
) -> Iterator[int | str]:
    for value in values:
        if not old or not (value in old or isinstance(value, int)):
            yield value
            continue
        place = value - 1 if isinstance(value, int) else old.index(value)
        is_reworded = len(new) == len(old) and new[place] not in old and {*new} & {*old}
        if old[place] in new:
            place = new.index(old[place])
        elif not is_reworded:
            raise Refusal(
                f"“{label}” is asked after “{old[place]}”, which is no longer an option. Keep "
                "that option, or untick it there."
            )
        yield place + 1 if isinstance(value, int) else new[place]


def without_orphans(questions: Sequence[Question]) -> tuple[list[Question], list[str]]:
    """Those that followed a question which is gone are always asked. With a sentence for each."""
    labels, before = {each.name: each.label for each in questions}, set[str]()
    kept, losses = [], []
    for question in questions:
        if (when := question.when) and when.question not in labels:
            losses.append(f"“{question.label}”: its condition, so it will always be asked.")
            question = question.model_copy(update={"when": None})
        elif when and when.question not in before:
            raise Refusal(f"“{question.label}” follows “{labels[when.question]}”, so put it later.")
        kept.append(question)
        before.add(question.name)
    return kept, losses
