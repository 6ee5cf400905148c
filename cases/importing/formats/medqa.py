"""MedQA: exam questions with options. Its "answer" is the key, not a system's."""

from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table, with_options
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "MedQA"
HOW = "Each question with its options is a case, and its key the reference."
_OWN = ("question", "options", "answer", "answer_idx", "metamap_phrases")


def fits(first: dict[str, Any]) -> bool:
    own = {"question", "answer", "answer_idx"}
    return own <= first.keys() and isinstance(first.get("options"), dict)


def read(records: list[Record], path: Path) -> FileTable:
    return known_table(path, map(_row, records))


def _row(record: Record) -> Record:
    given = record.values
    row = {
        "question": with_options(given["question"], given["options"]),
        "reference": f"({given['answer_idx']}) {given['answer']}",
    }
    return Record(record.place, row | {k: v for k, v in given.items() if k not in _OWN})
