"""What a file says of how each answer came about. Like its system, that is sealed."""

import re
from collections.abc import Iterable

from cases.tables.cells import plain_number
from cases.tables.table import Cell, FileTable
from cases.tables.vocabulary import Vocabulary

Measures = tuple[tuple[str, float], ...]  # by name

_HEADERS = {
    "confidence": "confidence statedconfidence modelconfidence confianza confianca",
    "tokens": "tokens totaltokens tokensused tokencount",
    "seconds": "seconds latency latencys latencyseconds durationseconds timeseconds segundos",
    "cost": "cost costusd costeur answercost coste costo custo",
}
_NAMES = Vocabulary(_HEADERS)
_NUMBER = re.compile(r"[$€£]? ?(\d{1,12}(?:[.,]\d{1,20})?(?:e-\d{1,2})?) ?%?", re.IGNORECASE)
_OWN_UNIT = {"tokens": " tokens", "seconds": " ?(s|sec|seconds)", "cost": " ?([$€£]|USD|EUR|GBP)"}
_THOUSANDS = re.compile(r"\d{1,3}(?:[., ]\d{3})+")
_EITHER_COMMA = re.compile(r"\D*[1-9]\d{0,2},\d{3}\s*")  # of decimals, or of thousands
_NOTHING = ("", "-", "n/a", "na", "null", "none")


def measure_columns(table: FileTable, headers: Iterable[str]) -> dict[str, str]:
    """Each measure's name, by header. A column with anything else in it is no measure."""
    found: dict[str, str] = {}
    for header in headers:
        name = _NAMES.role_of(header)
        if name and name not in found.values() and scale_of(name, table.column(header)):
            found[header] = name
    return found


def scale_of(name: str, cells: Iterable[Cell]) -> float | None:
    """What to divide the column's numbers by. None if it cannot be read."""
    given = [cell for cell in cells if str(cell).strip().casefold() not in _NOTHING]
    numbers = [number for cell in given if (number := number_in(name, cell)) is not None]
    if not numbers or len(numbers) < len(given):
        return None
    if name != "confidence":
        commas = [str(cell) for cell in given if "," in str(cell) and name != "tokens"]
        return None if commas and all(map(_EITHER_COMMA.fullmatch, commas)) else 1
    signs = ["%" in str(cell) for cell in given]
    if all(signs):
        return 100 if max(numbers) <= 100 else None
    if 10 < max(numbers) <= 100:
        return 100 if min(numbers, key=lambda n: n or 100) >= 1 else None
    # Points on a scale to 5 or 10 are no probability.
    return 1 if max(numbers) <= 1 and not any(signs) else None


def number_in(name: str, cell: Cell) -> float | None:
    text = plain_number(re.sub(f"(?:{_OWN_UNIT.get(name, '')})$", "", str(cell)))
    if name == "tokens" and _THOUSANDS.fullmatch(text):
        return float(re.sub(r"\D", "", text))
    found = _NUMBER.fullmatch(text)
    return float(found[1].replace(",", ".")) if found else None
