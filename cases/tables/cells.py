"""Checks single cells. A Refusal from here holds only the cause; the caller adds the place."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.problems import quoted
from cases.tables.table import Cell, Misquoted, is_error, narrow, tidy_name

# What R, pandas, databases and people put for "nothing". Case matters: "Na" is sodium.
_PLACEHOLDERS = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", r"\N", "-", "–", "—"}
_JSON_ESCAPES = re.compile(r"(?:\\\\|\\u[\da-fA-F]{4})+")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,20})?[eE][-+]0\d")  # as Excel and NumPy write it
_SPACED = re.compile(r"\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_REPEATED = re.compile(r"\0twice ((?:[\da-f]{2})*)\0")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
_FRACTION = re.compile(r"\d+[.,]\d*[1-9]\d*")


def repeated(key: str) -> str:
    """Stands for a JSON key's two values. With its NUL, no text that is made from it is stored."""
    return f"\0twice {key.encode(errors='replace').hex()}\0"


def repeated_key(value: object) -> str | None:
    found = _REPEATED.search(value) if isinstance(value, str) and "\0" in value else None
    return bytes.fromhex(found[1]).decode(errors="replace") if found else None


def appears_twice(key: str) -> str:
    return f"the key {quoted(key)} appears twice. Rename or remove one."


def unstorable(text: str) -> str | None:
    """The kind of character in the text that the database cannot hold, if there is one."""
    if "\0" in text:
        return "a NUL character"
    try:
        text.encode()
    except UnicodeEncodeError:
        return "half of a Unicode character (a lone surrogate)"
    return None


def unstorable_in_json(text: str) -> str | None:
    """Once it is decoded, for JSON writes such characters as escapes."""
    return unstorable(_JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text))


def as_text(cell: Cell, what: str, limit: int = limits.TEXT_CHARACTERS) -> str:
    if not isinstance(cell, str):
        kind = "a list" if isinstance(cell, list) else "an object"
        raise Refusal(f"the {what} is {kind}, not text.")
    if isinstance(cell, Misquoted):
        raise Refusal(
            f"in the {what}, a double quote is not closed, or text follows the closing one. "
            'Inside a quoted cell, write each quote twice ("").'
        )
    if is_error(cell):
        raise Refusal(f"the {what} is {cell}, a spreadsheet's error. Mend the cell, or empty it.")
    if len(cell) > limit:
        raise Refusal(f"the {what} has {len(cell):,} characters; the limit is {limit:,}.")
    if character := unstorable(cell):
        if (key := repeated_key(cell)) is not None:
            raise Refusal(appears_twice(key))
        raise Refusal(f"the {what} contains {character}, which cannot be stored. Remove it.")
    return cell


def as_name(cell: Cell, what: str) -> str:
    return as_text(tidy_name(cell) if type(cell) is str else cell, what, limits.NAME_CHARACTERS)


def as_field(cell: Cell, what: str) -> str:
    """Any other column becomes a field unasked, so a fault in one must not refuse the file."""
    if is_error(cell) or repeated_key(cell) is not None:
        return ""
    text = str(cell) if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return "" if "\\u0000twice " in text else as_text(text, what)


def as_names(cell: Cell, what: str) -> tuple[str, ...]:
    """Several names, given as a JSON list or split by semicolons or line breaks."""
    parts = cell if isinstance(cell, list) else re.split(r"[;\n]", as_text(cell, what))
    names = (
        as_name(part if isinstance(part, str | list | dict) else str(part), what)
        for part in parts
        if part
    )
    return distinct(name for name in names if name and not is_placeholder(name))


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once, whatever its letter case, as first spelled."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return tuple(first.values())


def is_placeholder(text: str) -> bool:
    return text in _PLACEHOLDERS


def plain_number(text: str) -> str:
    """In ordinary digits, without an exponent or spaces between thousands."""
    text = tidy_name(narrow(text))
    if _EXPONENT.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    return text.replace(" ", "") if _SPACED.fullmatch(text) else text


def whole_numbers(column: list[Cell]) -> dict[str, str]:
    """Maps "12.0" and "1.2E+01" back to "12", unless the column really counts 1.0, 1.1, 1.2."""
    ids = {cell for cell in column if isinstance(cell, str) and len(cell) <= limits.NAME_CHARACTERS}
    if any(map(_FRACTION.fullmatch, ids)):
        return {}
    plain = {text: plain_number(text) for text in filter(_EXPONENT.fullmatch, ids)}
    whole = plain if all(map(str.isdecimal, plain.values())) else {}
    return whole | {match[0]: match[1] for match in map(_WHOLE_NUMBER.fullmatch, ids) if match}
