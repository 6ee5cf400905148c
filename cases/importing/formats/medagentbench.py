"""MedAgentBench's tasks, once each has been given its patient's bundle."""

from pathlib import Path
from typing import Any

from cases.importing.chart_columns import part_of
from cases.importing.formats.rows import known_table
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "MedAgentBench"
HOW = "Each instruction with its context opens a case, and its solution is the expected value."
_OWN = ("id", "instruction", "context", "sol", "eval_MRN")


def fits(first: dict[str, Any]) -> bool:
    return first.keys() >= {"id", "instruction", "context"} and "record" in map(part_of, first)


def read(records: list[Record], path: Path) -> FileTable:
    return known_table(path, map(_row, records), only_questions=True)


def _row(record: Record) -> Record:
    given = record.values
    row = {
        "case_id": given["id"],
        "question": "\n\n".join(filter(None, (given["instruction"], given["context"]))),
        "expected_value": given.get("sol"),
        "group": given.get("eval_MRN"),
    }
    return Record(record.place, row | {k: v for k, v in given.items() if k not in _OWN})
