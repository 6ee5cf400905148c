from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Sought:
    """The kind of table that a reader looks for."""

    what: str  # for messages: "answers", "people"
    likeness: Callable[[Sequence[str]], int]  # of a row to the header; zero if it is none
    sheet_remedy: str  # when several sheets fit
    sheet: str | None = None
    header_row: int | None = None  # By default, the likeliest.
