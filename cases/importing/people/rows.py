"""Turns a table into people, by its headers, or lists everything that is wrong with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotate.errors import Refusal
from cases.importing.people.addresses import as_address, people_on
from cases.tables import cells, limits
from cases.tables.problems import Problems, listed, quoted
from cases.tables.table import Cell, FileTable, Sought
from cases.tables.vocabulary import Vocabulary, spelling_key, words

_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "si", "sim", "verdadero", "verdadeiro"}
_NO = {"no", "n", "false", "0", "nao", "falso"}
_NO_CONFLICT = {"none", "nonedeclared", "no", "nil", "ninguno", "nenhum"}
_TOTALS = {"total", "totals", "subtotal", "grandtotal"}
# Three decimals are not allowed, since 1.000 is a thousand in half of the world.
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_RANKS = {
    "name": (
        "fullname reviewername displayname nombrecompleto nomecompleto",
        "name names nombre nome",
        "reviewer reviewers person expert revisor",
    ),
    "first name": ("firstname firstnames givenname forename",),
    "last name": ("lastname surname familyname apellido apellidos sobrenome apelido",),
    "email": (
        "email emails emailaddress emailaddresses mail revieweremail workemail contactemail emailid"
        " correo correoelectronico correioeletronico enderecoemail",
    ),
    "profession": ("profession occupation profesion profissao", "jobtitle job position role"),
    "specialties": (
        "specialty specialties speciality specialities medicalspecialty medicalspeciality"
        " specialization specialisation especialidad especialidades especialidade",
    ),
    "languages": (
        "language languages languagesspoken spokenlanguages idioma idiomas lingua linguas",
    ),
    "conflicts": (
        "conflict conflicts conflictinterest conflictsinterest conflictinterests declaredconflicts"
        " competinginterests coi conflicto conflictos conflictointereses conflictosinteres"
        " conflito conflitos conflitointeresses conflitosinteresse",
    ),
    "country": ("country countrypractice pais",),
    "years in practice": (
        "yearsinpractice yearspractice yearsexperience experienceyears anosexperiencia anospractica"
        " anospratica",
        "years experience anos experiencia",
    ),
    "capacity": ("capacity capacityitems maxitems maximumitems capacidad capacidade",),
    "adjudicates": (
        "adjudicates adjudicator adjudicate canadjudicate mayadjudicate thirdexpert adjudicador",
    ),
}
_DETAILS = Vocabulary(_RANKS)
_IDENTIFYING = {"name", "last name", "email"}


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
        with problems.at(row.place):
            person = _person({detail: row.cells.get(h, "") for detail, h in columns.items()})
            _check_new(person, row.place, places)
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
    if not (match := _WHOLE_NUMBER.fullmatch(cells.plain_number(text))) or int(match[1]) > most:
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


def find_columns(table: FileTable) -> dict[str, str]:
    """The header of each detail that the table has."""
    known = {header: found for header in table.headers if (found := _detail(header))}
    columns = {}
    for detail, rank in sorted(known.values(), reverse=True):
        columns[detail] = [header for header in known if known[header] == (detail, rank)]
    for detail, headers in columns.items():
        if len(headers) > 1:
            raise Refusal(
                f"{table.source}: each of the columns {listed(headers)} could hold the {detail}. "
                "Rename all but one."
            )
    if not _IDENTIFYING & columns.keys():
        raise Refusal(
            f'{table.source}: no column is called "name" or "email". Rename one, or add a header '
            f"row if there is none. The columns are {listed(table.headers)}."
        )
    return {detail: headers[0] for detail, headers in columns.items()}


def is_full_name(header: str) -> bool:
    """False of a bare "Name", which beside "Surname" is the first name."""
    return _detail(header) != ("name", 1)


def _detail(header: str) -> tuple[str, int] | None:
    if "@" in header:
        return None
    # "Language(s)" and "Capacity (items)" are known by what precedes the bracket.
    found = _DETAILS.match(header) or _DETAILS.match(header.split("(")[0])
    if not found and {"conflict", "conflicts"} & set(words(header)):
        return "conflicts", 1  # An overlooked conflict would let someone rate their own product.
    return found


def _likeness(cells: Sequence[str]) -> int:
    details = {found[0] for found in map(_detail, cells) if found}
    is_header = details & _IDENTIFYING and not any("@" in cell for cell in cells)
    return len(details) if is_header else 0


PEOPLE = Sought("people", _likeness)
