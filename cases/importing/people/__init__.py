from collections.abc import Callable
from pathlib import Path

from cases.importing.layout import how_read
from cases.importing.people.pasted import read_pasted
from cases.importing.people.rows import PEOPLE, PersonRow, find_columns, people_in
from cases.tables.readers import read_table


def read_people(source: Path | str, tell: Callable[[str], object] = str) -> list[PersonRow]:
    """Return the people in a file or a pasted list, or raise one Refusal with its problems."""
    table = read_table(source, PEOPLE) if isinstance(source, Path) else read_pasted(source)
    people, used = people_in(table), find_columns(table)
    if isinstance(source, Path) or len(used) < len(table.headers):
        details = {detail.replace("_", " "): header for detail, header in used.items()}
        tell(" ".join(how_read(table, "one person", details)))
    return people
