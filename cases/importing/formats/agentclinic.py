"""AgentClinic: cases to work up. Its MedQA and MIMIC-IV files share a shape; NEJM has another."""

import re
from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table
from cases.importing.structured.charts import is_named
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "AgentClinic"
HOW = "The doctor’s objective opens each case, and the correct diagnosis is its reference."
_OSCE = "OSCE_Examination"
_COLUMNS = {
    "Objective_for_Doctor": "question",
    "Patient_Actor": "patient_story",
    "Physical_Examination_Findings": "examination",
    "Test_Results": "tests",
    "Correct_Diagnosis": "reference",
}
# The NEJM file's own question tells every finding, so AgentClinic does not show it either.
_NEJM_OPENING = "What is the most likely diagnosis?"
_RUN_IN_ITEM = re.compile(r"(?:^|\s)(?:-|\d\.)\s+(?=[A-Z*])|\n")


def fits(first: dict[str, Any]) -> bool:
    is_nejm = first.keys() >= {"image_url", "patient_info", "physical_exams", "answers"}
    return is_nejm or isinstance(first.get(_OSCE), dict)


def read(records: list[Record], path: Path) -> FileTable:
    rows = (Record(r.place, (_osce if _OSCE in r.values else _nejm)(r.values)) for r in records)
    notes = ["Its images are on the web, and are not fetched."] * (_OSCE not in records[0].values)
    return known_table(path, rows, only_questions=True, notes=notes)


def _osce(given: dict[str, Any]) -> dict[str, Any]:
    """Any other part, such as a plan of management, may tell the diagnosis, and is left out."""
    row = {column: given[_OSCE].get(key) for key, column in _COLUMNS.items()}
    return row | {key: value for key, value in given.items() if key != _OSCE}


def _nejm(given: dict[str, Any]) -> dict[str, Any]:
    """Its findings are one paragraph, of which only some items have a name."""
    items = _RUN_IN_ITEM.split(given["physical_exams"].replace("**", ""))
    items = [item.strip() for item in items if not item.strip().endswith(":")]
    return {
        "question": _NEJM_OPENING,
        "patient_story": given["patient_info"],
        "examination": [item for item in items if not is_named(item)],
        "tests": [item for item in items if is_named(item)],
        "reference": "; ".join(each["text"] for each in given["answers"] if each["correct"]),
    }
