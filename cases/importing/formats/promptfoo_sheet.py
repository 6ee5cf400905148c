"""promptfoo's CSV, which wraps each answer in its grade and the grader's reason."""

import re
from dataclasses import replace

from annotate.wording import counted
from cases.tables.table import FileTable, Row, tidy_text

_GRADE = re.compile(r"\[(PASS|FAIL|ERROR)\](?: \((?:-?\d+\.\d\d|undefined)(?:, .*)?\)(?=\n|$))?")
_REASON = re.compile(r"^ *(?:Pass|Fail) Reason: ", re.MULTILINE)
_PROVIDER = re.compile(r"\[([^\]]+)\] .*", re.DOTALL)


def without_grades(table: FileTable) -> FileTable:
    """A grade would sway a reviewer, and its reason may quote the right answer."""
    graded = [header for header in table.headers if _is_graded(table, header)]
    if not graded:
        return table
    short = {h: found[1] if (found := _PROVIDER.fullmatch(h)) else h for h in graded}
    if len({*(short.get(h, h).casefold() for h in table.headers)}) < len(table.headers):
        short = {header: header for header in graded}  # Only their prompts tell them apart.

    def plain(row: Row) -> Row:
        cells = {
            short.get(h, h): _answer(str(c)) if h in short else c for h, c in row.cells.items()
        }
        return Row(row.place, {header: cell for header, cell in cells.items() if cell})

    failed = sum(str(cell).startswith("[ERROR]") for h in graded for cell in table.column(h))
    notes = ["Grades and their reasons are not read."]
    notes += [f"{counted(failed, 'request')} failed, and gave no answer."] * bool(failed)
    headers = tuple(short.get(header, header) for header in table.headers)
    table = replace(table, headers=headers, rows=[*map(plain, table.rows)])
    return table.noting("promptfoo results", tuple(notes))


def _is_graded(table: FileTable, header: str) -> bool:
    cells = table.column(header)
    return bool(cells) and all(isinstance(cell, str) and _GRADE.match(cell) for cell in cells)


def _answer(cell: str) -> str:
    grade = _GRADE.match(cell)
    if not grade or grade[1] == "ERROR":
        return ""
    return tidy_text(_REASON.split(cell[grade.end() :])[0])
