"""What a case holds back, for whoever works it up to find out. No Django here."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

from cases.material.fhir.resources import Resource


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]  # from its heading down, such as ("Blood count", "Platelets")
    text: str


@dataclass(frozen=True)
class Chart:
    story: str = ""  # all that the patient knows
    examination: tuple[Entry, ...] = ()
    tests: tuple[Entry, ...] = ()
    record: tuple[Resource, ...] = ()  # from its FHIR bundle
    # Of a task, where it states them: "value", "tolerance" and "write".
    expected: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        lines = (f"{', '.join(e.names)}: {e.text}" for e in (*self.examination, *self.tests))
        return "\n".join(filter(None, (self.story, *lines)))

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()

    @classmethod
    def stored(cls, given: Mapping[str, Any]) -> Self:
        def entries(name: str) -> tuple[Entry, ...]:
            return tuple(Entry(tuple(each["names"]), each["text"]) for each in given[name])

        task = tuple(given.get("record", ())), given.get("expected", {})
        return cls(given["story"], entries("examination"), entries("tests"), *task)
