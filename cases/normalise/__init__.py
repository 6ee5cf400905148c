"""Turns an answer into the blinded text that reviewers see, without changing its meaning."""

from cases.material.parts import Part

from .direction import direction
from .in_bulk import normalise_all
from .labels import STUDY_RULE
from .markers import markers_in
from .pipeline import VERSION, normalise
from .protected import protected_sequence
from .rendering import cleaned, render
from .study_rules import check_rule, rule_pattern
from .turns import normalise_answer
from .values import DEFAULT_STYLE, Blinded, Options, Own, Removal, Rule, Style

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
    "check_rule",
    "cleaned",
    "direction",
    "markers_in",
    "normalise",
    "normalise_all",
    "normalise_answer",
    "protected_sequence",
    "render",
    "rule_pattern",
]
