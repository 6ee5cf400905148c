"""Puts a row's chart together from its columns."""

import json
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.chart_columns import entry_named_by
from cases.importing.images import find_file
from cases.importing.layout import Mapped
from cases.importing.structured import fhir_tasks
from cases.importing.structured.charts import read_entries, read_story
from cases.importing.structured.json_cells import decoded, within
from cases.material.chart import Chart, Entry
from cases.material.fhir.resources import Resource
from cases.tables import limits
from cases.tables.cells import as_text, is_placeholder
from cases.tables.problems import quoted
from cases.tables.readers.records import json_document
from cases.tables.table import Cell, Row

_EXPECTED = {
    "value": fhir_tasks.read_values,
    "tolerance": fhir_tasks.read_tolerance,
    "write": fhir_tasks.read_writes,
}


class ChartReader:
    def __init__(self, mapped: Mapped) -> None:
        self._columns, self._folders = mapped.layout.chart, mapped.image_folders
        self._bundles: dict[Path, tuple[Resource, ...]] = {}  # Many tasks may share one.
        self._stored = 0

    def chart_in(self, row: Row) -> Chart | None:
        stories: list[str] = []
        entries: dict[str, tuple[Entry, ...]] = {"examination": (), "tests": ()}
        record: tuple[Resource, ...] = ()
        expected: dict[str, Any] = {}
        for header, part in self._columns.items():
            if _is_blank(cell := row.cells.get(header, ""), name := entry_named_by(header)):
                continue
            with within(f"in {quoted(header)}"):
                if part == "story":
                    stories.append(read_story(cell))
                elif part == "record":
                    record += self._record(cell)
                elif part in _EXPECTED:
                    expected[part] = _EXPECTED[part](cell)
                else:
                    entries[part] += read_entries(cell, name, is_examination=part != "tests")
        if expected and not record:
            raise Refusal("a value or a write is expected, but the case has no FHIR bundle.")
        story = "\n".join(filter(None, stories))
        chart = Chart(story, entries["examination"], entries["tests"], record, expected)
        as_text(chart.text, "chart")
        return None if chart == Chart() else chart

    def _record(self, cell: Cell) -> tuple[Resource, ...]:
        if isinstance(cell, str) and not cell.startswith(("{", "[")):
            path = find_file(cell, self._folders, "bundle")
            if path not in self._bundles:
                self._bundles[path] = fhir_tasks.read_bundle(json_document(path)[0])
            record = self._bundles[path]
        else:
            record = fhir_tasks.read_bundle(decoded(cell))
        self._stored += len(json.dumps(record))
        if self._stored > limits.FILE_MEGABYTES * limits.MEGABYTE:
            raise Refusal(
                f"each case has its own copy of its bundle, and these pass the limit of "
                f"{limits.FILE_MEGABYTES} MB. Give each task only its own patients."
            )
        return record


def _is_blank(cell: Cell, name: str) -> bool:
    """Under a test's name, a dash may be a negative result."""
    is_result = bool(name) and cell in ("-", "–", "—")
    return not cell or (isinstance(cell, str) and is_placeholder(cell) and not is_result)
