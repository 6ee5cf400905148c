"""Turns an answer into the blinded text that reviewers see, without changing its meaning."""

from .in_bulk import normalise_all
from .labels import STUDY_RULE
from .pipeline import VERSION, normalise
from .protected import protected_sequence
from .rendering import render
from .study_rules import check_rule, rule_pattern
from .values import Blinded, Options, Part, Removal, Rule, Style

__all__ = [
    "STUDY_RULE",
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
    "protected_sequence",
    "render",
    "rule_pattern",
]
