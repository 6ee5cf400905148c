import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from cases.tables import limits
from cases.tables.problems import Problems
from cases.tables.readers.grid import HEADER_WITHIN, GridRow, filled_rows, find_table, header_fit
from cases.tables.readers.quoting import split_rows
from cases.tables.readers.text import lines, read_lines
from cases.tables.table import FileTable, Sought

_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n ])"?[,;\t ]*(?:\r*\n|\r)', re.IGNORECASE)
_SAMPLE = 200_000  # characters

# The default, 131,072 characters, is below the limit for an answer.
csv.field_size_limit(limits.FILE_MEGABYTES * limits.MEGABYTE)


def read_delimited(path: Path, sought: Sought) -> FileTable:
    rest, notes = read_lines(path)
    start = ""
    while len(start) < _SAMPLE and (line := next(rest, "")):
        start += line
    if declared := _DECLARED_SEPARATOR.match(start):
        separator, start = declared[1], start[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda one: _best_header(start[:_SAMPLE], one, sought))
    text = chain(lines(start), rest)
    problems = Problems(path.name)
    rows = filled_rows(_rows(text, separator, 1 if declared else 0))
    return find_table(path.name, rows, sought, problems, notes)


def _best_header(sample: str, separator: str, sought: Sought) -> tuple[int, int]:
    """Only the header tells the separator: answers are full of commas and semicolons."""
    rows = filter(any, csv.reader(lines(sample), delimiter=separator, skipinitialspace=True))
    fits = [header_fit(row, sought) for row in islice(rows, HEADER_WITHIN)] or [(0, 0)]
    return max(fits) if max(fits)[0] else fits[0]


def _rows(text: Iterator[str], separator: str, hidden_lines: int) -> Iterator[GridRow]:
    line = 1 + hidden_lines
    for number, (cells, height) in enumerate(split_rows(text, separator), 1):
        # A spreadsheet counts rows and a text editor counts lines; an answer can span many.
        yield GridRow(f"row {number}" if line == number else f"row {number} (line {line})", cells)
        line += height
