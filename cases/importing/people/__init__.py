"""Reads a list of people to invite, from a spreadsheet or from pasted text."""

from pathlib import Path

from cases.importing.people.columns import PEOPLE
from cases.importing.people.pasted import read_pasted
from cases.importing.people.rows import PersonRow, people_in
from cases.importing.readers import read_table

__all__ = ["PersonRow", "read_people"]


def read_people(source: Path | str) -> list[PersonRow]:
    """Return the people in a file or a pasted list, or raise one Refusal with its problems."""
    return people_in(
        read_table(source, PEOPLE) if isinstance(source, Path) else read_pasted(source)
    )
