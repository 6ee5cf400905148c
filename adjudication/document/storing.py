"""Blocks as JSON, so that a stored report can be put into any format later."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

from adjudication.document import blocks, tables
from adjudication.document.text import Styled

_DEFINED = Styled, *vars(blocks).values(), *vars(tables).values()
_KINDS = {kind.__name__: kind for kind in _DEFINED if is_dataclass(kind)}


def dumped(document: blocks.Blocks) -> str:
    return json.dumps(tuple(document), default=_fields, separators=(",", ":"))


def loaded(text: str) -> tuple[blocks.Block, ...]:
    return tuple(json.loads(text, object_hook=_made))


def _fields(part: Any) -> dict[str, Any]:
    """By name and without defaults, so that a new field leaves stored reports readable."""
    stored = (each for each in fields(part) if each.compare)
    given = {f.name: value for f in stored if (value := getattr(part, f.name)) != f.default}
    return {"": type(part).__name__, **given}


def _made(given: dict[str, Any]) -> Any:
    kind: Any = _KINDS[given.pop("")]
    return kind(**{name: _frozen(value) for name, value in given.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
