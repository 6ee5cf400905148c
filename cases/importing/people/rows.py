"""Turns a table into people, or lists everything that is wrong with it."""

import re
from dataclasses import dataclass

from annotate.errors import Refusal
from cases.importing.people.addresses import as_address, people_on
from cases.importing.people.columns import find_columns, is_full_name
from cases.tables import cells, limits
from cases.tables.problems import Problems, quoted
from cases.tables.table import Cell, FileTable
from cases.tables.vocabulary import spelling_key

_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "si", "sim", "verdadero", "verdadeiro"}
_NO = {"no", "n", "false", "0", "nao", "falso"}
_NO_CONFLICT = {"none", "nonedeclared", "no", "nil", "ninguno", "nenhum"}
_TOTALS = {"total", "totals", "subtotal", "grandtotal"}
# Three decimals are not allowed, since 1.000 is a thousand in half of the world.
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class PersonRow:
    name: str
    email: str = ""
    profession: str = ""
    specialties: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    country: str = ""
    years_in_practice: int | None = None
    capacity: int | None = None
    adjudicates: bool | None = None


def people_in(table: FileTable) -> list[PersonRow]:
    columns = find_columns(table)
    if len(table.rows) > limits.PEOPLE:
        raise Refusal(
            f"{table.source} has {len(table.rows):,} people; the limit is {limits.PEOPLE:,}."
        )
    if "last name" in columns and "name" in columns and not is_full_name(columns["name"]):
        columns.setdefault("first name", columns.pop("name"))
    problems = Problems(table.source)
    people = []
    places: dict[tuple[str, str], str] = {}
    for row in table.rows:
        try:
            person = _person({detail: row.cells.get(h, "") for detail, h in columns.items()})
            _check_new(person, row.place, places)
        except Refusal as cause:
            problems.add(row.place, str(cause))
        else:
            people.append(person)
    problems.refuse_if_any()
    return people


def _check_new(person: PersonRow, place: str, places: dict[tuple[str, str], str]) -> None:
    """Namesakes are two people only if each has an address to tell them apart."""
    name = person.name.casefold()
    if earlier := places.get(("email", person.email)):
        raise Refusal(f"{quoted(person.email)} is also on {earlier}. List each person once.")
    if earlier := places.get(("name alone" if person.email else "name", name)):
        raise Refusal(
            f"{quoted(person.name)} is also on {earlier}. List each person once, or give "
            "namesakes an email address each."
        )
    places["name", name] = place
    places[("email", person.email) if person.email else ("name alone", name)] = place


def _person(given: dict[str, Cell]) -> PersonRow:
    def text(detail: str) -> str:
        value = cells.as_name(given.get(detail, ""), detail)
        return "" if cells.is_placeholder(value) else value

    for part in ("name", "first name", "last name"):
        if len(cells.as_text(given.get(part, ""), part).splitlines()) > 1:
            raise Refusal(f"the {part} has a line break. Put each person on a row of their own.")
    name, email = _identity(
        text("name") or f"{text('first name')} {text('last name')}".strip(), text("email")
    )
    # Only semicolons split conflicts: "University of California, Davis" is one.
    conflicts = cells.as_names(given.get("conflicts", ""), "conflict")
    return PersonRow(
        name=name,
        email=email,
        profession=text("profession"),
        specialties=_several(given.get("specialties", ""), "specialty"),
        languages=_several(given.get("languages", ""), "language"),
        conflicts=tuple(one for one in conflicts if spelling_key(one) not in _NO_CONFLICT),
        country=text("country"),
        years_in_practice=_number(text("years in practice"), "years in practice", limits.YEARS),
        capacity=_number(text("capacity"), "capacity", limits.CAPACITY),
        adjudicates=_yes_or_no(text("adjudicates")),
    )


def _identity(name: str, email: str) -> tuple[str, str]:
    if not email and "@" in name:
        name, email = "", name
    if "<" in email:
        named, *others = people_on(email)
        if others:
            raise Refusal(f"{quoted(email)} is more than one person. Give each a row.")
        name, email = name or named[0], named[1]
    email = email and as_address(email)
    if not name and not email:
        raise Refusal("there is no name and no email address. Add one, or delete the row.")
    if not email and spelling_key(name) in _TOTALS:
        raise Refusal(f"{quoted(name)} is a sum, not a person. Delete the row.")
    if _CONTROL.search(name):
        raise Refusal(f"the name {quoted(name)} contains a control character. Remove it.")
    return cells.as_name(name or email, "name"), email


def _several(cell: Cell, what: str) -> tuple[str, ...]:
    if isinstance(cell, str) and ";" not in cell:
        cell = cell.replace(",", ";")
    return cells.as_names(cell, what)


def _number(text: str, what: str, most: int) -> int | None:
    if not text:
        return None
    if not (match := _WHOLE_NUMBER.fullmatch(text)) or int(match[1]) > most:
        raise Refusal(
            f"the {what} must be a whole number from 0 to {most}, in digits only, "
            f"not {quoted(text)}."
        )
    return int(match[1])


def _yes_or_no(text: str) -> bool | None:
    word = spelling_key(re.sub(r"[.,]0+$", "", text)) or text
    if word and word not in _YES | _NO:
        raise Refusal(f'write "yes" or "no" for who adjudicates, not {quoted(text)}.')
    return word in _YES if word else None
