"""Words, and how they look. A `str` is only ever text: no format reads markup in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, LiteralString, NoReturn

from adjudication.document.counts import Traced
from annotate.wording import counted

Look = Literal[
    "",
    "strong",
    "small",
    "muted",
    "quote",
    "link",
    "code",
    "digest",
    "value",
    "interval",
    "absent",  # why there is no figure
    "tag",
    "good tag",
    "warning tag",
    "bad tag",
    "entry",  # one of several in a cell
    "line",  # on a line of its own
    "note",  # a line in small print
    "break",
]


@dataclass(frozen=True)
class Styled:
    parts: tuple["Text", ...] = ()
    look: Look = ""
    address: str = ""  # of a link
    direction: str = ""
    counts: Traced | None = field(default=None, compare=False)  # Its cases are stored apart.

    def __add__(self, other: "Text") -> "Styled":
        return Styled((self, other))

    def __radd__(self, other: str) -> "Styled":
        return Styled((other, self))

    def __bool__(self) -> bool:
        return bool(self.parts or self.look)

    def __format__(self, spec: str) -> NoReturn:
        raise TypeError("An f-string would lose the look. Use say().")


Text = str | Styled
Nothing = Literal[False, 0] | None  # what `condition and ...` leaves
BREAK = Styled(look="break")


def joined(between: Text, parts: Iterable[Text | Nothing]) -> Styled:
    return Styled(tuple(each for part in parts if part for each in (between, part))[1:])


def words(*parts: Text | Nothing) -> Styled:
    """Those that are there, with spaces between."""
    return joined(" ", parts)


def say(sentence: LiteralString, *parts: Text | Nothing) -> Styled:
    """With a part for each {}."""
    pairs = zip(sentence.split("{}"), (*parts, None), strict=True)
    return Styled(tuple(each for pair in pairs for each in pair if each))


def styled(look: Look, text: Text) -> Styled:
    return Styled((text,), look)


def strong(text: Text) -> Styled:
    return styled("strong", text)


def small(text: Text) -> Styled:
    return styled("small", text)


def quote(text: Text, direction: str = "") -> Styled:
    return Styled((text,), "quote", direction=direction)


def link(address: str, text: Text) -> Styled:
    return Styled((text,), "link", address)


def tally(number: int, noun: str = "") -> Text:
    """Such as "12", or "12 cases". On the report's page it links to the cases that it counts."""
    said = counted(number, noun) if noun else f"{number:,}"
    return Styled((said,), counts=number) if number and isinstance(number, Traced) else said


def tally_of(number: int, total: int, noun: str = "") -> Text:
    return say("{} of {}", tally(number), tally(total, noun))


def case_name(label: str, otherwise: str = "") -> Styled:
    """On the report's page it links to that case, and elsewhere to the address, if there is one."""
    return Styled((label,), "link" if otherwise else "", otherwise, counts=Traced.of([label]))


def lines(text: str) -> Styled:
    """Keeps the line breaks that someone typed."""
    return Styled(tuple(e for line in re.split(r"\r\n?|\n", text) for e in (BREAK, line))[1:])


def plain(text: Text) -> str:
    return text if isinstance(text, str) else "".join(map(plain, text.parts))
