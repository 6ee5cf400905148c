"""Reads a file of answers into plain values: read, map the columns, validate. No Django here."""

from cases.importing.answer_file import AnswerFile, AnswerRow, CaseRow, Columns
from cases.importing.pipeline import read_answers

__all__ = ["AnswerFile", "AnswerRow", "CaseRow", "Columns", "read_answers"]
