"""What a table's columns hold, judged from some of its rows."""

import re
from collections.abc import Sequence

from cases.tables.cells import is_placeholder, plain_number
from cases.tables.table import FileTable, folded

ROWS = 200
_NUMBER = re.compile(r"[+-]?[\d.,]+")


class Sample:
    def __init__(self, table: FileTable) -> None:
        self._table = table
        self._rows = table.rows[:: len(table.rows) // ROWS + 1]

    def cells(self, header: str) -> list[str]:
        return [str(row.cells[header]) for row in self._rows if header in row.cells]

    def is_filled(self, header: str) -> bool:
        return len(self.cells(header)) == len(self._rows)

    def is_numeric(self, header: str) -> bool:
        used = [cell for cell in self.cells(header) if not is_placeholder(cell)]
        return 2 * sum(bool(_NUMBER.fullmatch(plain_number(cell))) for cell in used) > len(used)

    def are_distinct(self, *headers: str) -> bool:
        """Whether the columns together tell all the table's rows apart."""
        keys = (tuple(str(row.cells.get(h, "")) for h in headers) for row in self._table.rows)
        filled = [key for key in keys if any(key)]
        return len({*filled}) == len(filled)

    def kindred(self, headers: Sequence[str]) -> list[str]:
        """The most columns that could be on one scale: of numbers, or sharing words."""
        used = {h: {folded(c) for c in self.cells(h) if not is_placeholder(c)} for h in headers}
        numeric = [*filter(self.is_numeric, headers)]
        worded = [header for header in headers if not self.is_numeric(header)]
        if 2 * len(numeric) >= len(headers):
            return numeric

        def sharing(words: set[str]) -> list[str]:
            return [header for header in worded if used[header] & words]

        near = max((sharing(used[header]) for header in worded[:ROWS]), key=len, default=[])
        return sharing({word for header in near for word in used[header]})
