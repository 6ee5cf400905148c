"""Numbers in order of first appearance, for more things than should be held in memory."""

import sqlite3
from collections.abc import Iterable


class Numbering:
    def __init__(self) -> None:
        # With no name, SQLite makes a private file when its small cache is full, and deletes it.
        self._table = sqlite3.connect("")
        self._table.execute("CREATE TABLE seen (id INTEGER PRIMARY KEY, number INTEGER)")
        self._count = 0

    def numbers(self, ids: Iterable[int]) -> dict[int, int]:
        """From 1. An id that an earlier call saw keeps its number."""
        return {each: self._number(each) for each in dict.fromkeys(ids)}

    def close(self) -> None:
        self._table.close()

    def _number(self, each: int) -> int:
        if seen := self._table.execute("SELECT number FROM seen WHERE id = ?", [each]).fetchone():
            return int(seen[0])
        self._count += 1
        self._table.execute("INSERT INTO seen VALUES (?, ?)", [each, self._count])
        return self._count
