"""An evaluation's tables of figures, as the JSON holds them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from adjudication.report.results.scores import ScoreResults
from adjudication.stats.estimate import Estimate

Cell = Estimate | str | int | float
Row = Sequence[Cell]
ShownAs = Literal["text", "count", "percent", "points", "decimal"]


@dataclass(frozen=True)
class Column:
    name: str  # its key in each row
    heading: str
    shown_as: ShownAs = "text"
    plotted: bool = False


SYSTEM = Column("system", "System")
CASES = Column("cases", "Cases", "count")


@dataclass(frozen=True)
class FigureTable:
    name: str
    caption: str
    columns: tuple[Column, ...]
    rows: list[dict[str, Cell]]
    note: str = ""
    most_shown: int | None = None  # The JSON has the rest.

    @property
    def shown(self) -> list[dict[str, Cell]]:
        return self.rows[: self.most_shown]

    @classmethod
    def of_rows(
        cls, name: str, caption: str, columns: Sequence[Column], rows: Iterable[Row], note: str = ""
    ) -> Self:
        keys = [column.name for column in columns]
        keyed = [dict(zip(keys, row, strict=True)) for row in rows]
        return cls(name, caption, tuple(columns), keyed, note)

    @classmethod
    def of_columns(
        cls, name: str, caption: str, cells: Mapping[Column, Iterable[Cell]], note: str = ""
    ) -> Self:
        return cls.of_rows(name, caption, [*cells], zip(*cells.values(), strict=True), note)


@dataclass(frozen=True)
class Evaluation:
    name: str
    title: str
    lead: str
    tables: tuple[FigureTable, ...]
    results: ScoreResults | None = None  # where it ranks the systems itself, as an exam does

    def table(self, name: str) -> FigureTable:
        return {table.name: table for table in self.tables}[name]
