"""Turns an answer into the blinded text that reviewers see, without changing its meaning."""

from typing import TYPE_CHECKING

from annotate.lazy import on_first_use
from cases.material.parts import Part

from .direction import direction
from .labels import STUDY_RULE
from .rendering import cleaned, render
from .values import DEFAULT_STYLE, Blinded, Options, Own, Removal, Rule, Style

if TYPE_CHECKING:
    from .pipeline import VERSION, normalise
    from .turns import normalise_all, normalise_answer
else:
    __getattr__ = on_first_use(
        __name__,
        normalise_all="turns",
        VERSION="pipeline",
        normalise="pipeline",
        normalise_answer="turns",
    )

__all__ = [
    "DEFAULT_STYLE",
    "STUDY_RULE",
    "VERSION",
    "Blinded",
    "Options",
    "Own",
    "Part",
    "Removal",
    "Rule",
    "Style",
    "cleaned",
    "direction",
    "normalise",
    "normalise_all",
    "normalise_answer",
    "render",
]
