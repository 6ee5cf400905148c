"""Label Studio's tasks. Each project names its own columns, under "data"."""

from pathlib import Path
from typing import Any

from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable

NAME = "Label Studio tasks"
HOW = "Each task's data is a row."
_BESIDE_DATA = {"annotations", "completions", "predictions"}


def fits(first: dict[str, Any]) -> bool:
    is_task = not _BESIDE_DATA.isdisjoint(first) or first.keys() <= {"data", "id", "meta"}
    return is_task and isinstance(first.get("data"), dict)


def read(records: list[Record], path: Path) -> FileTable:
    # A task's own id is no case id: one question is usually in several tasks.
    rows = (Record(record.place, record.values["data"]) for record in records)
    return table_of(path.name, rows, ["Its annotations are not imported with the answers."])
