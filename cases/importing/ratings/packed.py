"""Cells that hold several ratings, each after its question: "Accuracy: 4; Clarity: 5"."""

import re

_BETWEEN = re.compile(r"\s*(?:[\n;|]|,\s*(?=[^,:=]+[:=])|\s(?=\d{1,2}\)\s))\s*")
_LABELLED = re.compile(r"(?:\d{1,2}[.)]\s*)?([^:=]{1,80}?)\s*[:=]\s*([^:=]{0,40})")
_NUMBERED = re.compile(r"(\d{1,2})(?:\)\s*|\.\s+)(.{1,40})")
_LONGEST = 2_000


def unpacked(cell: str, least: int = 2) -> list[tuple[str, str]]:
    """Each question with its rating. Nothing, unless the whole cell is of that form."""
    if not 3 <= len(cell) <= _LONGEST:
        return []
    pieces = [piece for piece in _BETWEEN.split(cell) if piece]
    found = [_LABELLED.fullmatch(piece) or _NUMBERED.fullmatch(piece) for piece in pieces]
    pairs = [(match[1], match[2]) for match in found if match]
    return pairs if len(pairs) == len(pieces) >= least else []


def is_packed(cell: str) -> bool:
    return bool(unpacked(cell))
