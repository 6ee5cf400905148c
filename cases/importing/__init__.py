"""Reads files of answers and lists of people into plain values. No Django here."""

from cases.importing.answer_file import AnswerFile, AnswerRow, CaseRow, Columns, Criterion
from cases.importing.people import PersonRow, read_people
from cases.importing.pipeline import read_answers

__all__ = [
    "AnswerFile",
    "AnswerRow",
    "CaseRow",
    "Columns",
    "Criterion",
    "PersonRow",
    "read_answers",
    "read_people",
]
