"""How a file of ratings was read, for the user to check before trusting the figures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from annotate.wording import counted
from cases.tables.problems import listed, printable, quoted
from cases.tables.table import FileTable

PASSED_OVER = "ignore"
_NAMED = 8


@dataclass(frozen=True)
class TableReading:
    source: str
    roles: dict[str, str]  # of every column: item, rater, question, rating, ignore and so on
    each_header: tuple[str, ...]  # what the header of a column of ratings names
    otherwise: dict[str, str]  # for a role that no column has: "each row", "the file’s name"
    first_header: tuple[str, ...] = ()  # its part for each of those roles, as an example

    def said(self) -> str:
        having = {
            role: [h for h, r in self.roles.items() if r == role] for role in self.roles.values()
        }
        passed, rated = having.pop(PASSED_OVER, []), having.pop("rating", [])
        origins = {role: [listed(headers)] for role, headers in having.items()}
        for role, example in zip_longest(self.each_header, self.first_header):
            origin = f"part of each header, such as {quoted(example)}" if example else ""
            origins.setdefault(role, []).append(origin or "each header of the ratings")
        for role, origin in self.otherwise.items():
            origins.setdefault(role, []).append(origin)
        origins.setdefault("question", ["only one"])
        parts = [
            f"{r.replace('_', ' ').capitalize()}: {' and '.join(o)}." for r, o in origins.items()
        ]
        parts.append(f"Ratings: {listed(rated, _NAMED)}.")
        return " ".join(parts + [f"Columns not read: {listed(passed)}."] * bool(passed))


@dataclass(frozen=True)
class Reading:
    tables: tuple[TableReading, ...]
    counts: dict[str, int]  # by singular noun: item, rater, question, rating, system
    notes: tuple[str, ...]  # with the rows and sheets that were passed over

    def lines(self) -> Iterator[str]:
        yield from self.notes
        alike: dict[str, list[str]] = {}
        for table in self.tables:
            alike.setdefault(table.said(), []).append(table.source)
        for said, sources in alike.items():
            more = f" and {len(sources) - _NAMED:,} more" * (len(sources) > _NAMED)
            yield printable(f"Read {'; '.join(sources[:_NAMED])}{more}. {said}")
        if self.counts:
            yield f"Found {', '.join(counted(n, what) for what, n in self.counts.items())}."


def table_reading(
    table: FileTable, roles: Mapping[str, str], each_header: str = "", **otherwise: str
) -> TableReading:
    every = {header: roles.get(header, PASSED_OVER) for header in (*table.headers, *table.spare)}
    return TableReading(table.source, every, (each_header,) if each_header else (), otherwise)
