"""Matching a table's headers to what its reader looks for, however they are spelt."""

import re
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from annotate.errors import Refusal
from cases.material.accents import unaccented
from cases.tables.limits import NAME_CHARACTERS
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable, as_written, folded

R = TypeVar("R", bound=str)

LINKING_WORDS = {"of", "the", "de", "del", "do", "da", "la"}


def words(header: str) -> list[str]:
    """Lower-case words without accents: "referenceAnswer" and "Reference answer" are alike."""
    plain = unaccented(as_written(header)[: 2 * NAME_CHARACTERS])
    return re.findall(r"[^\W_]+|^#$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold())


def spelling_key(header: str) -> str:
    """A last word links nothing: in "Rater DA" it is somebody's initials."""
    every = words(header)
    return "".join([word for word in every[:-1] if word not in LINKING_WORDS] + every[-1:])


class Vocabulary(Generic[R]):
    """Each role's spelling keys, in ranks with the best first. Two of one rank are ambiguous."""

    def __init__(self, ranks: Mapping[R, str | tuple[str, ...]]) -> None:
        self.roles = tuple(ranks)
        self._known = {
            key: (role, rank)
            for role, own in ranks.items()
            for rank, keys in enumerate([own] if isinstance(own, str) else own)
            for key in keys.split()
        }

    def match(self, header: str) -> tuple[R, int] | None:
        """Its role and rank."""
        return self._known.get(spelling_key(header))

    def role_of(self, header: str) -> R | None:
        return found[0] if (found := self.match(header)) else None

    def best_for(self, role: R, headers: Iterable[str]) -> list[str]:
        """The headers that fit the role best; more than one means that the file is ambiguous."""
        ranks = {h: found[1] for h in headers if (found := self.match(h)) and found[0] == role}
        return [header for header, rank in ranks.items() if rank == min(ranks.values())]

    def column_for(self, role: R, table: FileTable, taken: Iterable[str]) -> str | None:
        """Where an option can name the column. "Question" fits better than "Question #"."""
        taken = set(taken)
        found = self.best_for(role, (header for header in table.headers if header not in taken))
        found = [header for header in found if "#" not in header] or found
        if len(found) > 1:
            raise Refusal(
                f"{table.source}: each of {listed(found)} could hold the {role}. "
                f"Choose with {option_for(role)}."
            )
        return found[0] if found else None

    def likeness(self, cells: Iterable[str], named: Iterable[str] = ()) -> int:
        """How much a row looks like the header: how many known or named headers it holds."""
        keys = set(map(spelling_key, cells)) - {""}
        return len(keys & {*self._known, *map(spelling_key, named)})


def option_for(role: str) -> str:
    return f"--{role.replace('_', '-')}-column"


def check_distinct(table: FileTable, used: Iterable[str]) -> None:
    """Columns may share a name, unless more than one of them would be used."""
    first: dict[str, str] = {}
    for header in used:
        if (twin := first.setdefault(folded(as_written(header)), header)) != header:
            raise Refusal(
                f"{table.source}: the columns {listed([twin, header])} have the same name. "
                "Rename one, or choose between them."
            )


def header_named(table: FileTable, name: str, option: str) -> str:
    for header in table.headers:
        if folded(header) == folded(name):
            return header
    check_distinct(table, [h for h in table.headers if folded(as_written(h)) == folded(name)])
    raise Refusal(
        f"{table.source}: {option} names {quoted(name)}, but there is no such column. "
        f"The columns are {listed(table.headers)}."
    )
