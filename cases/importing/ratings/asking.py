"""A refusal that offers the choices which would settle it."""

import csv
import shlex
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from typing import NamedTuple

from annotate.errors import Refusal
from cases.tables.problems import printable

Change = str | bool | tuple[str, ...]
_OPTIONS = {"item": "item_column", "ratings": "rating_columns"}


class Offer(NamedTuple):
    when: str  # "If they are raters"
    changes: Mapping[str, Change]  # by a field of the choices, or as "rater_column"


class Ask(Refusal):
    """The likeliest offer comes first."""

    def __init__(self, cause: str, *offers: Offer) -> None:
        said = (f"{when}, give {shlex.join(as_options(changes))}." for when, changes in offers)
        super().__init__(" ".join([cause, *map(printable, said)]))
        self.cause, self.offers = cause, offers


def option_name(choice: str) -> str:
    return "--" + _OPTIONS.get(choice, choice).replace("_", "-")


def as_options(changes: Mapping[str, Change]) -> Iterator[str]:
    for choice, value in changes.items():
        option = option_name(choice)
        text = as_list(value) if isinstance(value, tuple) else str(value)
        if value is True:
            yield option
        elif text.startswith("-"):  # Apart, it would pass for an option.
            yield f"{option}={text}"
        else:
            yield from (option, text)


def as_list(names: Sequence[str]) -> str:
    """As a row of a CSV file, so that a name may hold a comma."""
    csv.writer(line := StringIO(), lineterminator="").writerow(names)
    return line.getvalue()
