"""What a case holds back, for whoever works it up to find out. No Django here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]  # from its heading down, such as ("Blood count", "Platelets")
    text: str


@dataclass(frozen=True)
class Chart:
    story: str = ""  # all that the patient knows
    examination: tuple[Entry, ...] = ()
    tests: tuple[Entry, ...] = ()

    @classmethod
    def stored(cls, given: Mapping[str, Any]) -> Self:
        def entries(name: str) -> tuple[Entry, ...]:
            return tuple(Entry(tuple(each["names"]), each["text"]) for each in given[name])

        return cls(given["story"], entries("examination"), entries("tests"))
