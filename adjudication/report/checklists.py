"""Reporting guidelines' topics, in our own words, beside what the record says of each."""

from collections.abc import Mapping
from dataclasses import dataclass

# Each topic names the parts of the methods that speak to it, and what they leave to the authors.
_GUIDELINES: dict[str, list[tuple[str, str, str]]] = {
    "GRRAS": [
        ("The instrument", "instrument", ""),
        ("The intended population of subjects", "", ""),
        ("The intended population of raters", "", ""),
        ("Why this sample size", "", ""),
        ("How subjects were sampled", "", ""),
        ("The rating procedure, and its independence", "imported procedure blinding disputes", ""),
        ("Statistical methods", "statistics", ""),
        ("Planned and actual numbers", "material procedure numbers", ""),
        ("Characteristics of the raters", "raters imported", ""),
        ("Characteristics of the subjects", "", ""),
        ("Estimates with their uncertainty, and detailed results", "results", ""),
        ("Practical relevance", "", ""),
    ],
    "TRIPOD-LLM": [
        ("7a. Measures of quality", "instrument statistics", ""),
        ("7b. Their relevance to the intended use", "", ""),
        ("7c. The outcome and the dates of inference", "instrument", "the dates of inference"),
        ("7d. The assessors, and their agreement", "raters imported results", "their demographics"),
        ("7e. Comparators", "material", "why these were chosen"),
        ("8a. Guidelines for labelling", "instructions", ""),
        ("8b. Annotators, and the share labelled more than once", "raters imported procedure", ""),
        ("8c. The annotators’ background", "simulation raters imported", ""),
        ("9. How prompts were developed", "", ""),
    ],
    "CHART": [
        ("3–4. The models", "material", "versions, access and settings"),
        ("5. Prompts", "", ""),
        ("6. How the models were queried", "", ""),
        ("7a. The reference standard", "", ""),
        (
            "7b. The evaluators, and their blinding",
            "pilot raters imported blinding",
            "patient involvement",
        ),
        ("8. Sample size", "material", "how it was chosen"),
        ("9. Analysis and reproducibility", "statistics deviations", "repeated runs of the models"),
        ("10. Results", "numbers results", ""),
        ("12. Conflicts, funding, ethics, protocol and access to data", "", ""),
    ],
}


@dataclass(frozen=True)
class Entry:
    topic: str
    recorded: str  # empty: not stated
    not_stated: str  # the part of a topic that the record lacks


@dataclass(frozen=True)
class Checklist:
    guideline: str
    entries: tuple[Entry, ...]


def checklists_of(methods: Mapping[str, str], instructions: str) -> tuple[Checklist, ...]:
    known = {**methods, "instructions": instructions and f"Reviewers were told: “{instructions}”"}
    if "statistics" in methods:
        known["results"] = "See the sections on agreement and on results."
    return tuple(
        Checklist(
            guideline,
            tuple(
                Entry(topic, " ".join(filter(None, map(known.get, parts.split()))), rest)
                for topic, parts, rest in topics
            ),
        )
        for guideline, topics in _GUIDELINES.items()
    )
