"""Puts a row's chart together from its columns."""

from cases.importing.chart_columns import entry_named_by
from cases.importing.layout import Mapped
from cases.importing.structured.charts import read_entries, read_story
from cases.importing.structured.json_cells import within
from cases.material.chart import Chart, Entry
from cases.tables.cells import as_text, is_placeholder
from cases.tables.problems import quoted
from cases.tables.table import Cell, Row


class ChartReader:
    def __init__(self, mapped: Mapped) -> None:
        self._columns = mapped.layout.chart

    def chart_in(self, row: Row) -> Chart | None:
        stories: list[str] = []
        entries: dict[str, tuple[Entry, ...]] = {"examination": (), "tests": ()}
        for header, part in self._columns.items():
            if _is_blank(cell := row.cells.get(header, ""), name := entry_named_by(header)):
                continue
            with within(f"in {quoted(header)}"):
                if part == "story":
                    stories.append(read_story(cell))
                else:
                    entries[part] += read_entries(cell, name, is_examination=part != "tests")
        chart = Chart("\n".join(filter(None, stories)), entries["examination"], entries["tests"])
        as_text(chart.text, "chart")
        return None if chart == Chart() else chart


def _is_blank(cell: Cell, name: str) -> bool:
    """Under a test's name, a dash may be a negative result."""
    is_result = bool(name) and cell in ("-", "–", "—")
    return not cell or (isinstance(cell, str) and is_placeholder(cell) and not is_result)
