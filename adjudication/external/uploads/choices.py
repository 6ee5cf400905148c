"""What the user has said about their files, under the names that a reader's offers use."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from annotate.errors import Refusal
from cases.importing.ratings import RatingColumns
from cases.tables.cells import unstorable

_SEVERAL = ("item", "rating", "ignore")  # Any other role has one column.
_OFFERED_COLUMNS = {"item": "item", "raters": "rating", "ratings": "rating", "ignore": "ignore"}


@dataclass(frozen=True)
class Choices:
    roles: dict[str, str] = field(default_factory=dict)  # by header
    sheet: str = ""
    header_rows: str = ""
    each_header: tuple[str, ...] = ()
    each_sheet: str = ""
    each_file: str = ""
    names_as_spelt: bool = False
    respell: tuple[str, ...] = ()
    skip_rows: tuple[str, ...] = ()
    keep_rows: tuple[str, ...] = ()
    # Of ratings
    level: str = ""
    scale: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    decimal_mark: str = ""
    # Of votes
    a_wins: tuple[str, ...] = ()
    b_wins: tuple[str, ...] = ()
    tie: tuple[str, ...] = ()
    winner_is_name: bool = False
    no_cases: bool = False
    systems: tuple[str, ...] = ()

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        return cls().changed({**stored, "roles": dict(stored.get("roles", ()))})

    def stored(self) -> dict[str, Any]:
        """PostgreSQL would put the keys of `roles` in an order of its own."""
        values = asdict(self) | {"roles": list(self.roles.items())}
        for value in values.values():
            for text in value if isinstance(value, tuple) else [value]:
                if isinstance(text, str) and (character := unstorable(text)):
                    raise Refusal(f"A choice contains {character}.")
        return values

    def finding(self) -> RatingColumns:
        """How the tables are found and read, before any column has a role."""
        return RatingColumns.of(asdict(self), {})

    def changed(self, changes: Mapping[str, Any]) -> Self:
        lists = {each.name for each in fields(self) if each.default == ()}
        typed: dict[str, Any] = {
            name: ((value,) if isinstance(value, str) else tuple(value)) if name in lists else value
            for name, value in changes.items()
        }
        chosen = replace(self, **typed)
        # Another sheet or header row has other columns.
        moved = (chosen.sheet, chosen.header_rows) != (self.sheet, self.header_rows)
        return replace(chosen, roles={}) if moved and "roles" not in changes else chosen

    def with_uses(self, shown: Mapping[str, str], uses: Mapping[str, str]) -> Self:
        """`shown` are the roles on the page, and `uses` what came back from it."""
        changed = {header: use for header, use in uses.items() if use and use != shown[header]}
        # Naming one such column would otherwise drop those that were recognised.
        joined = {*changed.values()} & {"item", "rating"}
        kept = {header: use for header, use in uses.items() if use in joined}
        return self._with_roles(kept | changed)

    def accepting(self, offer: Mapping[str, Any]) -> Self:
        """`offer` is the `changes` of an `Offer`."""
        roles, rest = {}, {"each_header": ("rater",)} if "raters" in offer else {}
        for name, value in offer.items():
            if name.endswith("_column"):
                role = name.removesuffix("_column")
                roles[value] = "rating" if role in ("value", "winner") else role
            elif name in _OFFERED_COLUMNS:
                roles |= dict.fromkeys(value, _OFFERED_COLUMNS[name])
            else:
                rest[name] = value
        return self._with_roles(roles).changed(rest)

    def _with_roles(self, newer: Mapping[str, str]) -> Self:
        taken = {*newer.values()} - {*_SEVERAL}
        older = {header: role for header, role in self.roles.items() if role not in taken}
        return replace(self, roles=older | dict(newer))
