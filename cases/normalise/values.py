from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cases.material.parts import Part

from .rendering import render

# Raise it with any change that can alter a blinded text: studies record which one they used.
# Add a migration that has unlocked studies blinded again, as cases/0004 does.
VERSION = 2

Style = Literal["uniform", "plain", "verbatim"]
DEFAULT_STYLE: Style = "plain"  # The only one that hides layout.


@dataclass(frozen=True)
class Rule:
    """A key holder's rule: a literal phrase, matched as whole words in any letter case."""

    phrase: str
    replacement: str = ""


@dataclass(frozen=True)
class Own:
    """What one answer must not name, unless its case does."""

    names: tuple[str, ...] = ()  # of its system, and the model's id
    makers: tuple[str, ...] = ()
    people: tuple[str, ...] = ()  # who wrote it, or may have
    case: str = ""  # all of its text


@dataclass(frozen=True)
class Options:
    style: Style = DEFAULT_STYLE
    system_names: tuple[str, ...] = ()
    keep_courtesies: bool = False
    rules: tuple[Rule, ...] = ()
    markers: tuple[str, ...] = ()  # that the key holder has had removed
    own: Own = Own()  # set for each answer
    # These two are set for single turns of a dialogue, not by a study.
    keep_sign_offs: bool = False
    keep_people: bool = False  # what a person says of who they are


@dataclass(frozen=True)
class Removal:
    """One line of the log: which rule took out which text, and what it left in its place."""

    rule: str
    text: str
    replacement: str = ""


@dataclass(frozen=True)
class Blinded:
    """`parts` always ends with the final part. An answer with any `holds` must not be shown."""

    parts: tuple[Part, ...]
    removals: tuple[Removal, ...]
    holds: tuple[str, ...]
    words: int
    words_removed: int

    @cached_property
    def html(self) -> list[str]:
        """Of each part."""
        return [render(part.markdown) for part in self.parts]
