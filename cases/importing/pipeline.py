from functools import partial
from pathlib import Path

from cases.importing.answer_file import AnswerFile, Columns
from cases.importing.headers import header_likeness
from cases.importing.mapping import map_columns
from cases.importing.readers import read_table
from cases.importing.readers.sought import Sought
from cases.importing.validation import validate

_RECOGNISE_ALL = Columns()


def read_answers(path: Path, columns: Columns = _RECOGNISE_ALL) -> AnswerFile:
    """Return the file's cases and answers, or raise one Refusal that lists its problems."""
    likeness = partial(header_likeness, columns=columns)
    table = read_table(path, Sought("answers", likeness, "Choose with --sheet.", columns.sheet))
    return validate(table, map_columns(table, columns), image_folder=path.parent)
