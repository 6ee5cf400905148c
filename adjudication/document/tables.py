"""A table is made a column at a time: of texts, of numbers, or a plot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from adjudication.document.text import Nothing, Text, tally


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
    idle: bool = False  # It has nothing to say, so only the workbook has it.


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
    # Classes of report.css. With "stacks", a phone shows each row as a block. A "figure" is a plot
    # with its numbers, and is drawn as one picture on paper.
    style: str = ""


def texts(heading: Text, cells: Iterable[Text | Cell]) -> Column:
    return Column(heading, tuple(map(as_cell, cells)))


def numbers(
    heading: Text,
    cells: Iterable[Text | Cell],
    label: str = "",
    *,
    new_line: bool = False,
    idle: bool = False,
) -> Column:
    return Column(heading, tuple(map(as_cell, cells)), True, label, new_line, idle)


def tallies(heading: Text, counts: Iterable[int], *, idle_at_zero: bool = False) -> Column:
    given = list(counts)
    return numbers(heading, map(tally, given), idle=idle_at_zero and not any(given))


def table(
    name: str, *columns: Column | Plot | Nothing, caption: Text = "", style: str = ""
) -> Table:
    return Table(tuple(column for column in columns if column), caption, name, style)


def naming(columns: Sequence[Column]) -> list[Column]:
    """Those whose words tell the rows apart: the first two, unless figures come sooner."""
    return list(takewhile(lambda column: not column.numeric, columns[:2]))


def as_cell(content: Text | Cell) -> Cell:
    return content if isinstance(content, Cell) else Cell(content)
