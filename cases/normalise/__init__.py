"""Turns an answer into the blinded text that reviewers see, without changing its meaning."""

from .in_bulk import normalise_all
from .pipeline import VERSION, normalise
from .rendering import render
from .study_rules import check_rule
from .values import Blinded, Options, Part, Removal, Rule, Style

__all__ = [
    "VERSION",
    "Blinded",
    "Options",
    "Part",
    "Removal",
    "Rule",
    "Style",
    "check_rule",
    "normalise",
    "normalise_all",
    "render",
]
