"""Reporting guidelines' topics, in our own words, beside what the record says of each."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from adjudication.report.plan import topics
from adjudication.report.plan.section import Plan
from adjudication.snapshot.tables import StudyFacts, SystemRow

# Each topic names the parts of the methods and the plan's statements that speak to it, and what
# they leave to the authors.
_GUIDELINES: dict[str, list[tuple[str, str, str]]] = {
    "GRRAS": [
        ("The instrument", "instrument", ""),
        ("The intended population of subjects", "purpose.patients", ""),
        ("The intended population of raters", "", ""),
        ("Why this sample size", "plan.size_reason", ""),
        ("How subjects were sampled", "data.source data.inclusion data.exclusion", ""),
        ("The rating procedure, and its independence", "imported procedure blinding disputes", ""),
        ("Statistical methods", "statistics", ""),
        ("Planned and actual numbers", "plan.size material procedure numbers", ""),
        ("Characteristics of the raters", "raters imported", ""),
        ("Characteristics of the subjects", "", ""),
        ("Estimates with their uncertainty, and detailed results", "results", ""),
        ("Practical relevance", "", ""),
    ],
    "TRIPOD-LLM": [
        (
            "3b. The population and the intended use",
            "purpose.users purpose.patients purpose.role purpose.oversight purpose.harm",
            "",
        ),
        ("5a. Sources of data", "data.source data.contamination", ""),
        ("5c. The dates of the data", "data.period", ""),
        ("5e. Missing data", "data.missingness", ""),
        ("6a. The models", "systems.version systems.cutoff", ""),
        ("6c. How text was generated", "systems.prompt systems.temperature systems.tools", ""),
        ("7a. Measures of quality", "instrument statistics", ""),
        ("7b. Their relevance to the intended use", "", ""),
        ("7c. The outcome and the dates of inference", "instrument systems.date", ""),
        ("7d. The assessors, and their agreement", "raters imported results", "their demographics"),
        ("7e. Comparators", "material plan.comparisons", "why these were chosen"),
        ("8a. Guidelines for labelling", "instructions", ""),
        ("8b. Annotators, and the share labelled more than once", "raters imported procedure", ""),
        ("8c. The annotators’ background", "simulation raters imported", ""),
        ("9. How prompts were developed", "", ""),
        ("13. Ethical approval", "data.ethics data.authorisation", ""),
    ],
    "CHART": [
        ("3–4. The models", "material systems.version systems.temperature", "access"),
        ("5. Prompts", "systems.prompt", "how they were developed"),
        (
            "6. How the models were queried",
            "task.information task.tools task.stopping_rule systems.date",
            "",
        ),
        ("7a. The reference standard", "", ""),
        (
            "7b. The evaluators, and their blinding",
            "pilot raters imported blinding",
            "patient involvement",
        ),
        ("8. Sample size", "plan.size plan.size_reason material", ""),
        (
            "9. Analysis and reproducibility",
            "plan.endpoint plan.exclusions plan.stopping statistics deviations",
            "repeated runs of the models",
        ),
        ("10. Results", "numbers results", ""),
        (
            "12. Conflicts, funding, ethics, protocol and access to data",
            "data.ethics data.authorisation",
            "conflicts, funding, where the protocol is deposited, and access to data",
        ),
    ],
}
_REGISTERED = {
    "plan.endpoint": topics.ENDPOINT,
    "plan.comparisons": topics.COMPARISONS,
    "plan.size": topics.SAMPLE_SIZE,
    "plan.size_reason": topics.SIZE_REASON,
    "plan.exclusions": topics.EXCLUSIONS,
    "plan.stopping": topics.STOPPING,
}
_OF_SYSTEMS = {
    "version": "versions",
    "cutoff": "training cut-offs",
    "prompt": "prompts",
    "temperature": "temperatures",
    "tools": "tools",
    "date": "dates of inference",
}


@dataclass(frozen=True)
class ChecklistEntry:
    topic: str
    recorded: str  # empty: not stated
    not_stated: str  # the part of a topic that the record lacks


@dataclass(frozen=True)
class Checklist:
    guideline: str
    entries: tuple[ChecklistEntry, ...]


@dataclass(frozen=True)
class Statement:
    said: str = ""
    lacking: str = ""


def checklists_of(
    methods: Mapping[str, str], study: StudyFacts, plan: Plan | None
) -> tuple[Checklist, ...]:
    instructions = study.instructions
    known = {**methods, "instructions": instructions and f"Reviewers were told: “{instructions}”"}
    if "statistics" in methods:
        known["results"] = "See the sections on agreement and on results."
    statements = {part: Statement(said) for part, said in known.items()}
    statements |= _statements_of(plan, study) if plan else {}
    return tuple(
        Checklist(guideline, tuple(_entry(*topic, statements) for topic in topics))
        for guideline, topics in _GUIDELINES.items()
    )


def _entry(
    topic: str, parts: str, rest: str, statements: Mapping[str, Statement]
) -> ChecklistEntry:
    found = [statements[part] for part in parts.split() if part in statements]
    said = dict.fromkeys(each.said for each in found)
    lacking = dict.fromkeys([*(each.lacking for each in found), rest])
    return ChecklistEntry(topic, " ".join(filter(None, said)), "; ".join(filter(None, lacking)))


def _statements_of(plan: Plan, study: StudyFacts) -> dict[str, Statement]:
    """What the plan, the cards and the systems' snapshots give to the checklists."""
    return {
        **dict(_of_cards(plan)),
        **dict(_of_registration(plan)),
        **{f"systems.{field}": _of_systems(field, plan, study) for field in _OF_SYSTEMS},
    }


def _sentence(title: str, text: str, remark: str = "") -> Statement:
    if not text:
        return Statement(lacking=title.lower())
    return Statement(f"{title}{remark}: {text}{'.' * (text[-1] not in '.?!”')}")


def _of_cards(plan: Plan) -> Iterator[tuple[str, Statement]]:
    for card in plan.cards:
        for entry in card.entries:
            remark = f" (amendment {entry.amended_by[-1]})" if entry.amended_by else ""
            yield f"{card.name}.{entry.name}", _sentence(entry.title, entry.text, remark)


def _of_registration(plan: Plan) -> Iterator[tuple[str, Statement]]:
    for name, topic in _REGISTERED.items():
        if row := plan.of(topic):
            later = ", ".join(map(str, row.amended_by))
            statement = _sentence(row.topic, row.at_launch, ", as planned")
            if later:
                said = f"{statement.said} {row.topic}: see amendment {later}.".strip()
                statement = Statement(said, statement.lacking and f"{statement.lacking} at launch")
            yield name, statement


def _of_systems(field: str, plan: Plan, study: StudyFacts) -> Statement:
    if study.case_alone:
        return Statement("The study has no systems.")
    if study.systems_shown != "names":
        return Statement("The systems’ snapshots are sealed until unblinding.")
    what = _OF_SYSTEMS[field]
    stated = [row for row in plan.systems if getattr(row, field) not in (None, "")]
    if not stated:
        return Statement(lacking=what)
    lacking = _names(row for row in plan.systems if row not in stated and row.kind != "clinician")
    if field == "prompt":  # They are too long to repeat.
        said = f"The prompts of {_names(stated)} are under “Plan and cards”."
    else:
        values = "; ".join(f"{row.name}, {getattr(row, field)}" for row in stated)
        said = _sentence(what.capitalize(), values).said
    return Statement(said, lacking and f"{what} of {lacking}")


def _names(systems: Iterable[SystemRow]) -> str:
    return ", ".join(row.name for row in systems)
