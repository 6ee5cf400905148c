import csv

from annotate.errors import Refusal
from cases.importing.people.addresses import as_address, people_on
from cases.importing.people.rows import PEOPLE
from cases.tables import limits
from cases.tables.problems import Problems
from cases.tables.readers.grid import HEADER_WITHIN, GridRow, filled_rows, find_table
from cases.tables.readers.text import lines
from cases.tables.table import FileTable, Row, tidy_name

_SOURCE = "The list"


def read_pasted(text: str) -> FileTable:
    if len(text) > limits.PASTED_CHARACTERS:
        raise Refusal(
            f"{_SOURCE} has {len(text):,} characters; the limit is {limits.PASTED_CHARACTERS:,}."
        )
    table = _with_header(text) or _without_header(text)
    if not table.rows:
        raise Refusal(f"{_SOURCE} has nobody on it. Write one person a line.")
    return table


def _with_header(text: str) -> FileTable | None:
    for separator in "\t" if "\t" in text else ",;":
        rows = _grid(text, separator)
        for row in rows[:HEADER_WITHIN]:
            if any("@" in cell for cell in row.cells):
                break
            # Alone, a heading such as "Reviewers" promises no columns.
            if PEOPLE.likeness(row.cells) and sum(map(bool, row.cells)) > 1:
                # Text boxes and editors drop the empty cells at the end of a line.
                padded = [GridRow(p, c + [""] * (len(row.cells) - len(c))) for p, c in rows]
                return find_table(_SOURCE, padded, PEOPLE, Problems(_SOURCE), ())
    return None


def _grid(text: str, separator: str) -> list[GridRow]:
    reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        rows.append(GridRow(f"line {line}", cells))
        line = reader.line_num + 1
    return filled_rows(rows)


def _without_header(text: str) -> FileTable:
    problems = Problems(_SOURCE)
    rows: list[Row] = []
    for number, line in enumerate(lines(text), 1):
        cells = [cell for cell in map(tidy_name, line.split("\t")) if cell]
        if not cells or (not rows and PEOPLE.likeness(cells)):
            continue
        with problems.at(place := f"line {number}"):
            people = people_on(cells[0]) if len(cells) == 1 else _people_in_cells(cells)
            rows += [Row(place, {"name": name, "email": email}) for name, email in people]
    problems.refuse_if_any()
    return FileTable(_SOURCE, ("name", "email"), rows)


def _people_in_cells(cells: list[str]) -> list[tuple[str, str]]:
    if all("@" in cell for cell in cells):
        return [person for cell in cells for person in people_on(cell)]
    if len(cells) > 2 or not any("@" in cell for cell in cells):
        raise Refusal(
            "these cells are not just a name and an email address. Paste them with a header row, "
            "such as name, email, specialty."
        )
    name, email = sorted(cells, key=lambda cell: "@" in cell)
    return [(name, as_address(email))]
