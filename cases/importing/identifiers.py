"""Spots text that looks like a patient's identifier. It finds the obvious, and removes nothing."""

import re
from collections.abc import Iterator

_MAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,}")
# Few texts have so many digits close together, and only those need a closer look.
_DIGITS = re.compile(r"[0-9][0-9 .()-]{3,24}[0-9]")
_PHONE = re.compile(
    r"(?<![\w./=-])(?:\+\d{1,3}[ .-]?\(?\d{1,4}\)?(?:[ .-]?\d){6,9}"
    r"|\(\d{2,4}\) ?\d{3,5}[ .-]\d{4}|(?:1-)?\d{3}([.-])\d{3}\1\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})"
    r"(?![\w/-]|\.\d)"
)
_LABELLED_PHONE = re.compile(
    r"\b(?:tel|phone|mobile|cell(?=:)|tel[eé]fono|telefone|m[oó]vil|celular)\b[ .:]{1,3}"
    r"\d(?:[ .-]?\d){6,12}",
    re.IGNORECASE,
)
_RECORD = re.compile(
    r"\b(?:MRN|NHS|NHC|SSN|CPF|DNI|prontu[aá]rio|historia cl[ií]nica|medical record"
    r"|(?:patient|record|hospital|chart) (?:id|no|number))\b(?: (?:no|number|is))*[ .:#º]{0,4}"
    r"[A-Z]{0,3}-?\d(?:[ .-]?\d){4,14}"
    r"|(?<![\w./-])(?:\d{3}-\d{2}-\d{4}|\d{3}\.\d{3}\.\d{3}-\d{2})(?![\w/-])",
    re.IGNORECASE,
)
_NUMBERS = (
    ("record number", _RECORD),
    ("phone number", _PHONE),
    ("phone number", _LABELLED_PHONE),
)
_AROUND = 40  # characters before the digits, where a label would be


def likely_identifiers(text: str) -> Iterator[tuple[str, str]]:
    """Each one's kind and text."""
    if "@" in text:
        yield from (("mail address", found[0]) for found in _MAIL.finditer(text))
    for digits in _DIGITS.finditer(text):
        start, end = max(0, digits.start() - _AROUND), digits.end() + 2
        for kind, pattern in _NUMBERS:
            matches = pattern.finditer(text, start, end)
            if found := next((m for m in matches if m.end() > digits.start()), None):
                yield kind, found[0]
                break
