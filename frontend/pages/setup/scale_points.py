"""Settings that name a point of a scale. The editor holds each by the point's words.

A bare number would come to mean another point as soon as the options were changed.
"""

import re
from collections.abc import Sequence
from typing import Any

from reviews.forms.questions import TYPES

NEITHER = "\N{EM DASH}"  # An empty choice means that none has been made yet.
POINTS = ("favourable", "good_from", "cutoff")


def has_points(kind: str) -> bool:
    return "good_from" in TYPES[kind].edited


def in_words(question: dict[str, Any], good_from: int | None) -> dict[str, Any]:
    """A stored question, as the editor holds it."""
    if not has_points(question["type"]):
        return question
    options, end = question["options"], question.get("favourable", "high")
    words = {"favourable": {"high": options[-1], "low": options[0]}.get(end, NEITHER)}
    points = _named(options)
    words["good_from"] = points[good_from - 1] if good_from else NEITHER
    if cutoff := question.get("cutoff"):
        words["cutoff"] = points[int(cutoff) - 1 - (end == "low")]
    return question | words


def offered(setting: str, options: Sequence[str]) -> list[str]:
    points = [*options[:1], *options[1:][-1:]] if setting == "favourable" else _named(options)
    return [*points, NEITHER]


def _named(options: Sequence[str]) -> list[str]:
    """4 of five points is not 4 of seven. previewing.js names them alike."""
    return [
        f"{point} (of {len(options)} points)" if re.fullmatch(r"[-+−]?[0-9.,]+", point) else point
        for point in options
    ]


def in_numbers(question: dict[str, Any]) -> tuple[dict[str, Any], int | None, list[str]]:
    """The question as it is stored, its pass mark, and the settings that name no point."""
    if not has_points(question["type"]):
        return question, None, []
    options = [*question.get("options", ())]
    words = {
        setting: question.get(setting, "" if setting == "favourable" else NEITHER)
        for setting in POINTS
    }
    unclear = [setting for setting in POINTS if words[setting] not in offered(setting, options)]
    points = _named(options)
    good_from, cutoff = (
        points.index(word) + 1 if word in points else None
        for word in (words["good_from"], words["cutoff"])
    )
    is_best_first = [words["favourable"]] == options[:1]
    if cutoff and is_best_first:  # The editor names the good side's worst point, as for the mark.
        cutoff += 1
    stored = {name: value for name, value in question.items() if name not in POINTS}
    stored["favourable"] = (
        "neither" if words["favourable"] == NEITHER else "low" if is_best_first else "high"
    )
    return stored | ({"cutoff": cutoff} if cutoff else {}), good_from, unclear
