import re
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.json_cells import decoded, first_of, is_empty, within
from cases.material.answer_file import Criterion
from cases.tables import limits
from cases.tables.cells import as_name, as_text
from cases.tables.problems import quoted
from cases.tables.table import Cell, tidy_text

# Not every opening bracket: a line may begin "[Safety] Asks about allergies".
_JSON = re.compile(r"""\{|\[\s*(?:[{"'“]|\]\Z)""")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")
_WITH_POINTS = re.compile(
    r"\s*\[(?P<sign>[-+−–]?)(?P<points>\d{1,9}(?:[.,]\d{1,9})?)(?:[,;]?\s*(?P<axis>[^]]+))?\]"
    r"\s*(?P<text>.*)",
    re.DOTALL,
)
_NUMBER = re.compile(r"\s*[-+]?\d{1,9}(?:\.\d{1,9})?\s*")


def read_criteria(cell: Cell) -> tuple[Criterion, ...]:
    with within("the criteria"):
        if isinstance(cell, str) and not _JSON.match(cell):
            entries = [_BULLET.sub("", line) for line in cell.split("\n") if line.strip()]
        elif not isinstance(entries := decoded(cell), list):
            raise Refusal("give a JSON list, or one criterion a line.")
        if len(entries) > limits.CRITERIA:
            raise Refusal(f"there are {len(entries):,}; the limit is {limits.CRITERIA}.")
        return tuple(_criterion(each, n) for n, each in enumerate(_with_points(entries), 1))


def _with_points(entries: list[Any]) -> list[Any]:
    """With no sign anywhere, "[1]" may number a line and "[24 h]" may head one."""
    lines = [_WITH_POINTS.fullmatch(each) if isinstance(each, str) else None for each in entries]
    signed = any(line and line["sign"] for line in lines)
    if not (signed or all(line and line["axis"] for line in lines)):
        return entries
    return [_record(line) if line else each for each, line in zip(entries, lines, strict=True)]


def _record(line: re.Match[str]) -> dict[str, Any]:
    sign = "" if line["sign"] in ("", "+") else "-"
    return line.groupdict() | {"points": sign + line["points"].replace(",", ".")}


def _criterion(entry: Any, number: int) -> Criterion:
    record = entry if isinstance(entry, dict) else {"text": entry}
    text = first_of(record, "criterion", "text")
    with within(f"number {number}"):
        if not isinstance(text, str) or not text.strip():
            raise Refusal('it needs text, alone or under "criterion" or "text".')
        points = _points(record.get("points"))
        return Criterion(as_text(tidy_text(text), "text"), points, _axis(record))


def _axis(record: dict[str, Any]) -> str:
    tags = record["tags"] if isinstance(record.get("tags"), list) else ()
    tagged = (str(tag).removeprefix("axis:") for tag in tags if str(tag).startswith("axis:"))
    name = as_name(str(record.get("axis") or next(tagged, "")), "axis")
    return name.replace("_", " ").casefold()


def _points(given: Any) -> float | None:
    if is_empty(given):
        return None
    points = float(given) if isinstance(given, str) and _NUMBER.fullmatch(given) else given
    if type(points) not in (int, float) or abs(points) > limits.POINTS:
        raise Refusal(
            f"its points, {quoted(str(given))}, are not a number "
            f"from -{limits.POINTS:,} to {limits.POINTS:,}."
        )
    return int(points) if points == int(points) else float(points)
