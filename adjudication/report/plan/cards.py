"""The cards as they last stood, with what an amendment changed in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from adjudication.report.plan.changes import Amendment, Document
from reviews.protocol.cards import CARDS, CardsSection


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


def cards_in(protocols: Sequence[Document], amendments: Sequence[Amendment]) -> tuple[Card, ...]:
    def entry(card: str, name: str, title: str) -> CardEntry:
        first, last = (protocols[end]["cards"][card][name] for end in (0, -1))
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
