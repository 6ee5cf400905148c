"""PubMedQA: a question on each abstract, whose conclusion is withheld as the reference."""

from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "PubMedQA"
HOW = "Each abstract is a case, and its conclusion the reference."


def fits(first: dict[str, Any]) -> bool:
    return {"QUESTION", "CONTEXTS", "LABELS"} <= first.keys()


def read(records: list[Record], path: Path) -> FileTable:
    return known_table(path, map(_row, records), only_questions=True)


def _row(record: Record) -> Record:
    given = record.values
    sections = zip(given["LABELS"], given["CONTEXTS"], strict=True)
    conclusion = (given.get("final_decision"), given.get("LONG_ANSWER"))
    row = {
        "case_id": given["id"],
        "question": given["QUESTION"],
        "facts": [{"name": name.capitalize(), "value": text} for name, text in sections],
        "reference": "\n\n".join(filter(None, conclusion)),
        "year": given.get("YEAR"),
    }
    return Record(record.place, row)
