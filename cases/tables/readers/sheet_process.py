"""A program that reads one workbook, so that no workbook can fill the memory of the server.

A few bytes can repeat a long text in a million cells, and calamine ends the process when it cannot
allocate. So this runs apart, with a limit, and imports nothing of ours.
It writes the worksheets' names, reads those that are wanted, and writes their cells.
"""

import pickle
import sys
from contextlib import suppress

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

DAMAGED = 3  # as an exit status. Any other failure is one of size.


def main(path: str, most_memory: int, most_characters: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # macOS refuses, and so does a process under a lower limit.
            resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        _send({sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets})
        for name in pickle.load(sys.stdin.buffer):
            grid = _grid(workbook.get_sheet_by_name(name))
            most_characters -= sum(sum(map(len, row)) for _, row in grid)
            if most_characters < 0:
                raise MemoryError
            _send(grid)


def _send(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _grid(sheet: CalamineSheet) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, with their numbers."""
    grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards, such as a question beside its answers, counts on each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    return [(number, row) for number, row in enumerate(grid, 1) if any(row)]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Excel shows 15 digits; the rest is rounding noise.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)


if __name__ == "__main__":
    try:
        main(sys.argv[1], *map(int, sys.argv[2:]))
    except MemoryError:
        raise
    except Exception:
        sys.exit(DAMAGED)
