"""Finds a name that would be counted as one more: a second spelling, or the raters' consensus."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from annotate.errors import Refusal
from annotate.grouping import grouped
from cases.importing.ratings.asking import Ask, Offer
from cases.material.accents import unaccented
from cases.tables.limits import NAME_CHARACTERS
from cases.tables.problems import quoted
from cases.tables.table import FileTable, Row, folded, tidy_name

_RARER_BY = 4
_AGREED = re.compile(r"consens(us|o)|majority(vote)?|adjudicated|final")
_MOST_ALIKE = 10  # More are a series of codes.


def check_spellings(
    source: str, what: str, uses: Iterable[tuple[str, Hashable]], respell: tuple[str, ...]
) -> None:
    """`uses` has each name with an item that it is on. Names that share an item are two."""
    items = {name: set(own) for name, own in grouped(uses).items()}
    pieces = {name: _pieces(name) for name in items if len(name) <= NAME_CHARACTERS}
    agreed = [name for name, own in pieces.items() if _AGREED.fullmatch("".join(own))]
    if what == "rater" and agreed and len(items) > 2:
        raise Ask(
            f"{source}: {quoted(agreed[0])} looks like what the other raters settled on, and so "
            "agrees with them by design. Remove its rows.",
            Offer("If it is a rater", {"names_as_spelt": True}),
        )
    alike = grouped((key, name) for name, own in pieces.items() for key in _slips(own))
    for names in alike.values():
        for pair in combinations(names, 2) if len(names) <= _MOST_ALIKE else ():
            rare, usual = sorted(pair, key=lambda name: len(items[name]))
            is_rare = len(items[rare]) * _RARER_BY <= len(items[usual])
            if (is_rare or pieces[rare] == pieces[usual]) and items[rare].isdisjoint(items[usual]):
                as_one = Offer("If they are one", {"respell": (*respell, f"{rare}={usual}")})
                raise Ask(
                    f"{source}: the {what} {quoted(rare)} looks like a misspelling of "
                    f"{quoted(usual)}.",
                    *[as_one] * ("=" not in rare),
                    Offer("If they are two", {"names_as_spelt": True}),
                )


def respelt(table: FileTable, respell: tuple[str, ...]) -> FileTable:
    """`respell` has entries such as "Mrata=Marta". A system's name may be in several columns."""
    if not respell:
        return table
    pairs = [[*map(tidy_name, entry.split("=", 1))] for entry in respell]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise Refusal('--respell takes a name and its right spelling, as in "Mrata=Marta".')
    right = {folded(wrong): name for wrong, name in pairs}
    rows = [
        Row(
            place,
            {h: right.get(folded(c), c) if isinstance(c, str) else c for h, c in cells.items()},
        )
        for place, cells in table.rows
    ]
    notes = (f"{quoted(wrong)} is read as {quoted(name)}." for wrong, name in pairs)
    return replace(table, rows=rows, notes=(*table.notes, *notes))


def _pieces(name: str) -> tuple[str, ...]:
    """Words and numbers apart, so that "gpt-4.1" is not "gpt-41"."""
    return tuple(re.findall(r"\d+|[^\W\d_]+|[^\w\s*.,;:'’-]", unaccented(name).casefold()))


def _slips(pieces: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Names share one of these if a letter of a long word was dropped, changed or moved."""
    shorter = (
        (*pieces[:at], word[:cut] + word[cut + 1 :], *pieces[at + 1 :])
        for at, word in enumerate(pieces)
        if len(word) >= 4 and word.isalpha()
        for cut in range(1, len(word))
    )
    yield from dict.fromkeys([pieces, *shorter])
