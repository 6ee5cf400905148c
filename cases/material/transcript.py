"""An answer's parts as one text that a key holder can read and edit, and back. No Django here."""

import re
from collections.abc import Iterable
from typing import cast, get_args

from annotate.errors import Refusal
from cases.material.parts import Kind, Part, Status

_KINDS = [kind for kind in get_args(Kind) if kind != "fact"]
_STATUSES = [status for status in get_args(Status) if status]
_HEADING = re.compile(r"^\[\[(\w+)(?:, (\w+))?(?:: (.*))?\]\][ \t]*$", re.MULTILINE)
# A turn's own text must not be able to start another turn.
_TO_ESCAPE = re.compile(r"^(?=\\*\[\[)", re.MULTILINE)
_ESCAPE = re.compile(r"^\\(?=\\*\[\[)", re.MULTILINE)


def write_transcript(parts: Iterable[Part]) -> str:
    return "\n\n".join(map(_written, parts))


def _written(part: Part) -> str:
    status = f", {part.status}" if part.status else ""
    label = f": {part.label}" if part.label else ""
    text = _TO_ESCAPE.sub(r"\\", part.markdown)
    return f"[[{part.kind}{status}{label}]]\n{text}".rstrip()


def read_transcript(text: str) -> tuple[Part, ...]:
    before, *pieces = _HEADING.split(text.replace("\r\n", "\n"))
    if before.strip():
        raise Refusal("Begin with the heading of a turn, such as [[clinician]], on its own line.")
    parts = tuple(_part(*pieces[at : at + 4]) for at in range(0, len(pieces), 4))
    if [part.kind for part in parts].count("final") != 1 or parts[-1].kind != "final":
        raise Refusal("The last turn, and no other, must be headed [[final]].")
    return parts


def _part(kind: str, status: str | None, label: str | None, text: str) -> Part:
    if kind not in _KINDS:
        raise Refusal(f'"{kind}" is not a kind of turn. Use one of: {", ".join(_KINDS)}.')
    if (status or kind == "result") and status not in _STATUSES:
        raise Refusal(
            "A result needs a status, as in [[result, observed]], and a status is one of: "
            f"{', '.join(_STATUSES)}."
        )
    if broken := re.search(r"^\[\[.{0,60}", text, re.MULTILINE):
        raise Refusal(f'"{broken[0]}" is not the heading of a turn. If it is text, put \\ first.')
    markdown = _ESCAPE.sub("", text).strip("\n").rstrip()
    return Part(cast(Kind, kind), markdown, (label or "").strip(), cast(Status, status or ""))
