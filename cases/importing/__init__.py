"""Reads files of answers and lists of people into plain values. No Django here."""

from cases.importing.people import PersonRow, read_people
from cases.importing.pipeline import Reading, read_answers, reading_files
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow, Columns, Criterion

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
