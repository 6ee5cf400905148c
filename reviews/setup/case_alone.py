"""A case that is reviewed alone is planned by way of a blank, which stands for the answer to come.

So batches, queues and disputes treat it like any other item. No page shows a blank.
"""

from dataclasses import replace

from cases.material.answer_file import AnswerFile, AnswerRow, Columns
from reviews.forms.definition import FormDefinition

_SYSTEM, _TEXT = "Blank", "The reviewers will write this."


def columns_for(form: FormDefinition, columns: Columns) -> Columns:
    return replace(columns, questions_only=True) if form.case_alone else columns


def file_for(form: FormDefinition, file: AnswerFile) -> AnswerFile:
    if not form.case_alone:
        return file
    blanks = tuple(AnswerRow(case.label, _SYSTEM, _TEXT) for case in file.cases)
    return replace(file, answers=blanks, systems=(_SYSTEM,))


def without_blanks(form: FormDefinition, file: AnswerFile) -> AnswerFile:
    return replace(file, answers=(), systems=()) if form.case_alone else file
