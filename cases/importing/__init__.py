"""Reads files of answers and lists of people into plain values. No Django here."""

from typing import TYPE_CHECKING

from annotate.lazy import on_first_use
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow, Columns, Criterion

if TYPE_CHECKING:
    from cases.importing.people import PersonRow, read_people
    from cases.importing.pipeline import Reading, read_answers, reading_files
else:
    __getattr__ = on_first_use(
        __name__,
        PersonRow="people",
        read_people="people",
        Reading="pipeline",
        read_answers="pipeline",
        reading_files="pipeline",
    )

__all__ = [
    "AnswerFile",
    "AnswerRow",
    "CaseRow",
    "Columns",
    "Criterion",
    "PersonRow",
    "Reading",
    "read_answers",
    "read_people",
    "reading_files",
]
