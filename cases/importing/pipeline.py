from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.answer_file import AnswerFile, CaseRow, Columns
from cases.importing.headers import header_likeness
from cases.importing.mapping import map_columns
from cases.importing.problems import refuse_together
from cases.importing.readers import read_table
from cases.importing.readers.sought import Sought
from cases.importing.validation import validate

_RECOGNISE_ALL = Columns()


def read_answers(path: Path, columns: Columns = _RECOGNISE_ALL) -> AnswerFile:
    """Return the file's cases and answers, or raise one Refusal that lists its problems."""
    likeness = partial(header_likeness, columns=columns)
    table = read_table(path, Sought("answers", likeness, "Choose with --sheet.", columns.sheet))
    return validate(table, map_columns(table, columns), image_folder=path.parent)


@dataclass
class Reading:
    tables: list[dict[str, Any]] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    file: AnswerFile | None = None
    refusals: list[Refusal] = field(default_factory=list)

    def result(self) -> AnswerFile:
        refuse_together(self.refusals)
        assert self.file
        return self.file


@contextmanager
def reading_files(
    paths: Sequence[Path], columns: Columns = _RECOGNISE_ALL, known: Sequence[CaseRow] = ()
) -> Iterator[Reading]:
    reading = Reading()
    try:
        [path] = paths
        reading.file = read_answers(path, columns)
    except Refusal as refusal:
        reading.refusals.append(refusal)
    yield reading
