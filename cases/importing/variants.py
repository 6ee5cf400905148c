"""Other forms of one case: a translation, a perturbed wording, or the case with facts masked.

Each is a case of its own, in its parent's group. Its label says what it is, as a later run's does.
"""

import re
from dataclasses import dataclass

from annotate.errors import Refusal
from cases.importing.runs import first_run_of
from cases.tables.problems import quoted

MOST_MASKED = 9
_THE_PARENT = ("", "original", "parent", "base", "none")
_LABEL = re.compile(r"(.+?)(?: \(variant (.+?)\))?(?: \(level ([1-9])\))?", re.DOTALL)


@dataclass(frozen=True)
class Lineage:
    root: str  # the case id that the file gave
    variant: str = ""
    masking: int = 0  # Level 0 is the full record.

    @property
    def label(self) -> str:
        variant = f" (variant {self.variant})" * bool(self.variant)
        return self.root + variant + f" (level {self.masking})" * bool(self.masking)

    @property
    def parent(self) -> "Lineage | None":
        if self.masking:
            return Lineage(self.root, self.variant)
        return Lineage(self.root) if self.variant else None


def lineage_of(label: str) -> Lineage:
    found = _LABEL.fullmatch(first_run_of(label))
    return Lineage(found[1], found[2] or "", int(found[3] or 0)) if found else Lineage(label)


def variant_named(name: str) -> str:
    return "" if name.casefold() in _THE_PARENT else name


def masking_level(text: str) -> int:
    if not re.fullmatch("[0-9]?", level := re.sub(r"(?i)^(level|nivel|nível|l) ?", "", text)):
        raise Refusal(
            f"the masking level, {quoted(text)}, is not a whole number from 0 (the full record) "
            f"to {MOST_MASKED}."
        )
    return int(level or 0)
