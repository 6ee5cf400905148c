"""One question's ratings, as a file gave them."""

from dataclasses import dataclass
from typing import NamedTuple


class Rating(NamedTuple):
    place: str
    case: str
    item: tuple[str, ...]
    rater: str
    kind: str
    value: str  # as typed; empty for a blank


@dataclass(frozen=True)
class RatedQuestion:
    name: str
    source: str
    ratings: list[Rating]
    has_cases: bool  # If not, each item is its own.
    type: str = ""  # only in a study's export: its `question_type`, or "margin"
