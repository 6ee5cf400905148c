"""The points of a scale as surveys word them: "Strongly agree", or "5 - Excellent"."""

import re
from collections.abc import Collection

from cases.tables.table import folded

_NUMBERED = re.compile(r"(\d{1,3}) ?[-–=:.)(] ?([^\W\d]\D*?)\)?")
_NUMBERED_LAST = re.compile(r"([^\W\d].*?) \((\d{1,3})\)")
# From least to most. Words for one step are joined by a bar.
_LADDERS = (
    "strongly disagree|completely disagree|totally disagree, disagree,"
    " somewhat disagree|slightly disagree, neutral|neither agree nor disagree|undecided,"
    " somewhat agree|slightly agree, agree, strongly agree|completely agree|totally agree",
    "very poor|very bad, poor|bad, fair|acceptable|average|adequate|neutral, good, very good,"
    " excellent",
    "never, rarely|seldom, sometimes, often, very often, always",
    "none, minimal, mild|minor, moderate, severe|major, life-threatening",
    "none, very low, low, medium|moderate, high, very high",
    "very unlikely|extremely unlikely, unlikely, somewhat unlikely,"
    " neutral|neither likely nor unlikely, somewhat likely, likely, very likely|extremely likely",
    "totalmente en desacuerdo|muy en desacuerdo, en desacuerdo,"
    " neutral|ni de acuerdo ni en desacuerdo, de acuerdo, totalmente de acuerdo|muy de acuerdo",
    "discordo totalmente, discordo, discordo parcialmente, neutro|não concordo nem discordo,"
    " concordo parcialmente, concordo, concordo totalmente",
)
_STEPS = [
    {word: at for at, step in enumerate(ladder.split(", ")) for word in step.split("|")}
    for ladder in _LADDERS
]


def number_and_label(text: str) -> tuple[str, str] | None:
    if found := _NUMBERED.fullmatch(folded(text)):
        return found[1], found[2]
    found = _NUMBERED_LAST.fullmatch(folded(text))
    return (found[2], found[1]) if found else None


def in_their_order(used: Collection[str]) -> tuple[str, ...]:
    """Three or more words, if each is another step of one usual scale."""
    spelt = {folded(text).removesuffix("."): text for text in reversed([*used])}
    for steps in _STEPS if len(spelt) > 2 else ():
        if spelt.keys() <= steps.keys() and len({steps[word] for word in spelt}) == len(spelt):
            return tuple(spelt[word] for word in sorted(spelt, key=steps.__getitem__))
    return ()
