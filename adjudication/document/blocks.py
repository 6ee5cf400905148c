"""Sections, and the blocks in them. They hold finished words, and nothing of any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from adjudication.document.tables import Cell, Table, as_cell
from adjudication.document.text import Nothing, Text, words

Tone = Literal["body", "answer", "muted", "note", "notice", "warning", "error", "prompt"]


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
class Facts:
    entries: tuple[tuple[str, Cell], ...]


@dataclass(frozen=True)
class Flow:
    """A diagram of stages, each with what left before the next."""

    stages: tuple[tuple[str, tuple[str, ...]], ...]
    caption: str


@dataclass(frozen=True)
class Trace:
    label: str
    points: tuple[tuple[float, float], ...]
    is_boundary: bool = False


@dataclass(frozen=True)
class Chart:
    """Lines over two axes."""

    across: str
    upward: str
    x_ticks: tuple[tuple[float, str], ...]
    y_ticks: tuple[tuple[float, str], ...]
    traces: tuple[Trace, ...]
    caption: str


@dataclass(frozen=True)
class Fold:
    """Unless it is open, it is part of the supplement."""

    summary: Text
    blocks: tuple["Block", ...]
    is_open: bool = False
    anchor: str = ""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: tuple["Block", ...]
    is_open: bool = True  # if not, it is part of the supplement
    ends_page: bool = False  # on paper


@dataclass(frozen=True)
class Contents:
    links: tuple[Text, ...]


Block = Heading | Paragraph | Bullets | Table | Facts | Flow | Chart | Fold | Section | Contents
Blocks = Iterable[Block]


def paragraph(*parts: Text | Nothing, tone: Tone = "body") -> Paragraph:
    return Paragraph(words(*parts), tone)


def note(*parts: Text | Nothing) -> Paragraph:
    return paragraph(*parts, tone="note")


def warning(*parts: Text | Nothing) -> Paragraph:
    return paragraph(*parts, tone="warning")


def folded(summary: Text, blocks: Blocks) -> Blocks:
    """For the supplement, if there is anything."""
    if inner := tuple(blocks):
        yield Fold(summary, inner)


def facts(entries: Iterable[tuple[str, Text | Cell]]) -> Facts:
    return Facts(tuple((term, as_cell(said)) for term, said in entries))
