from pathlib import Path

from cases.importing.answer_file import AnswerFile, Columns
from cases.importing.mapping import map_columns
from cases.importing.readers import read_table
from cases.importing.validation import validate

_RECOGNISE_ALL = Columns()


def read_answers(path: Path, columns: Columns = _RECOGNISE_ALL) -> AnswerFile:
    """Return the file's cases and answers, or raise one Refusal that lists its problems."""
    table = read_table(path, columns)
    return validate(table, map_columns(table, columns), image_folder=path.parent)
