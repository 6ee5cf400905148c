from collections.abc import Callable
from pathlib import Path

from cases.importing.people.pasted import read_pasted
from cases.importing.people.rows import PEOPLE, PersonRow, find_columns, people_in
from cases.tables.problems import listed
from cases.tables.readers import read_table


def read_people(source: Path | str, tell: Callable[[str], object] = str) -> list[PersonRow]:
    """Return the people in a file or a pasted list, or raise one Refusal with its problems."""
    table = read_table(source, PEOPLE) if isinstance(source, Path) else read_pasted(source)
    people, used = people_in(table), find_columns(table).values()
    if ignored := [header for header in table.headers if header not in used]:
        tell(f"Columns ignored in the list of people: {listed(ignored)}.")
    return people
