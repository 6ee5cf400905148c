"""What each amendment changed: in the settings, and in the cards as they last stood."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from adjudication.snapshot.tables import Snapshot
from reviews.protocol.cards import CARDS, RUNGS, CardsSection

Document = Mapping[str, Any]  # a protocol, as it is stored

_LONGEST_SHOWN = 120
_WHOLE = ("analysis.prices.tests",)  # It can have thousands of entries.


@dataclass(frozen=True)
class Change:
    setting: str
    how: str


@dataclass(frozen=True)
class Amendment:
    number: int
    at: datetime
    reason: str
    changes: tuple[Change, ...]

    def touches(self, *settings: str) -> bool:
        """Any of these, or anything within one."""
        within = tuple(f"{setting}." for setting in settings)
        return any(f"{change.setting}.".startswith(within) for change in self.changes)


@dataclass(frozen=True)
class CardEntry:
    name: str
    title: str
    text: str  # empty: not stated
    amended_by: tuple[int, ...]
    at_launch: str


@dataclass(frozen=True)
class Card:
    name: str
    title: str
    entries: tuple[CardEntry, ...]

    @property
    def unstated(self) -> list[str]:
        return [entry.title.lower() for entry in self.entries if not entry.text]

    @property
    def is_blank(self) -> bool:
        return not any(entry.text or entry.amended_by for entry in self.entries)


def amendments_in(snapshot: Snapshot) -> tuple[Amendment, ...]:
    rows = sorted(snapshot.amendments, key=lambda row: row.number)
    return tuple(
        Amendment(row.number, row.at, row.reason, tuple(_changes("", before, after)))
        for row, (before, after) in zip(rows, pairwise(snapshot.protocols), strict=True)
    )


def _changes(setting: str, before: Any, after: Any) -> Iterator[Change]:
    if before == after:
        return
    if setting == "form.questions":
        before, after = ({each["name"]: each for each in side} for side in (before, after))
        if [name for name in before if name in after] != [name for name in after if name in before]:
            yield Change(setting, "put in another order")
    if isinstance(before, Mapping) and isinstance(after, Mapping) and setting not in _WHOLE:
        # Sorted, since PostgreSQL does not keep the order of keys.
        for name in sorted({*before, *after}):
            yield from _changes(f"{setting}.{name}".lstrip("."), before.get(name), after.get(name))
    elif (old := _shown(before)) and (new := _shown(after)):
        yield Change(setting, f"from {old} to {new}")
    else:
        yield Change(setting, "added" if not before else "changed" if after else "removed")


def _shown(value: Any) -> str | None:
    """None for what is long or has parts, such as exercises, whose answers stay out of reports."""
    if value in (None, "", []):
        return "none"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{value:.12g}"
    if isinstance(value, Mapping):
        return None
    parts = [f"“{value}”"] if isinstance(value, str) else [_shown(each) for each in value]
    text = ", ".join(filter(None, parts))
    return text if all(parts) and len(text) <= _LONGEST_SHOWN else None


def cards_in(protocols: Sequence[Document], amendments: Sequence[Amendment]) -> tuple[Card, ...]:
    def entry(card: str, name: str, title: str) -> CardEntry:
        first, last = (protocols[end]["cards"][card].get(name, "") for end in (0, -1))
        if name == "rung":
            first, last = RUNGS.get(first, ""), RUNGS.get(last, "")
        numbers = tuple(a.number for a in amendments if a.touches(f"cards.{card}.{name}"))
        return CardEntry(name, title, last, numbers, first)

    return tuple(
        Card(
            card,
            str(CardsSection.model_fields[card].title),
            tuple(entry(card, name, str(f.title)) for name, f in section.model_fields.items()),
        )
        for card, section in CARDS.items()
    )
