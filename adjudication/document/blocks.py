"""Sections, and the blocks in them. They hold finished words, and nothing of any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from adjudication.document.text import Nothing, Text, words

Tone = Literal["body", "muted", "note", "notice", "warning", "error", "prompt"]


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the title, and 2 a section's
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text
    tone: Tone = "body"
    direction: str = ""


@dataclass(frozen=True)
class Bullets:
    items: tuple[Text, ...]
    style: str = ""  # a class of report.css


@dataclass(frozen=True)
class Cell:
    text: Text = ""
    heat: int | None = None  # 0 to 4, in a heat map
    label: str = ""  # on a phone, in place of its column's
    typed: bool = False  # by a user, so it may run right to left
    minor: bool = False  # It is first in its row, and yet no heading.


@dataclass(frozen=True)
class Column:
    heading: Text
    cells: tuple[Cell, ...]
    numeric: bool = False
    label: str = ""  # on a phone, in place of the heading
    new_line: bool = False  # on a phone


@dataclass(frozen=True)
class Point:
    value: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Plot:
    """A column that draws the estimates of the one before it."""

    ticks: tuple[tuple[float, str], ...]
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Table:
    """Its first column names the rows."""

    columns: tuple[Column | Plot, ...]
    caption: Text = ""
    name: str = ""  # For screen readers, of a table that may scroll. Others hide their captions.
    style: str = ""  # classes of report.css: with "stacks", a phone shows each row as a block


@dataclass(frozen=True)
class Facts:
    entries: tuple[tuple[str, Cell], ...]


@dataclass(frozen=True)
class Flow:
    """A diagram of stages, each with what left before the next."""

    stages: tuple[tuple[str, tuple[str, ...]], ...]
    caption: str


@dataclass(frozen=True)
class Fold:
    summary: Text
    blocks: tuple["Block", ...]
    is_open: bool = False
    anchor: str = ""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Contents:
    links: tuple[Text, ...]


Block = Heading | Paragraph | Bullets | Table | Facts | Flow | Fold | Section | Contents
Blocks = Iterable[Block]


def paragraph(*parts: Text | Nothing, tone: Tone = "body") -> Paragraph:
    return Paragraph(words(*parts), tone)


def note(*parts: Text | Nothing) -> Paragraph:
    return paragraph(*parts, tone="note")


def warning(*parts: Text | Nothing) -> Paragraph:
    return paragraph(*parts, tone="warning")


def facts(entries: Iterable[tuple[str, Text | Cell]]) -> Facts:
    return Facts(tuple((term, _cell(said)) for term, said in entries))


def texts(heading: Text, cells: Iterable[Text | Cell]) -> Column:
    return Column(heading, tuple(map(_cell, cells)))


def numbers(
    heading: Text, cells: Iterable[Text | Cell], label: str = "", *, new_line: bool = False
) -> Column:
    return Column(heading, tuple(map(_cell, cells)), True, label, new_line)


def table(
    name: str, *columns: Column | Plot | Nothing, caption: Text = "", style: str = ""
) -> Table:
    return Table(tuple(column for column in columns if column), caption, name, style)


def _cell(content: Text | Cell) -> Cell:
    return content if isinstance(content, Cell) else Cell(content)
