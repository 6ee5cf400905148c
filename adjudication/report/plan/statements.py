"""What the plan, the cards and the systems' snapshots give to the reporting checklists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from adjudication.report.plan import topics
from adjudication.report.plan.section import Plan
from adjudication.snapshot.tables import StudyFacts, SystemRow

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
class Statement:
    said: str = ""
    lacking: str = ""


def statements_of(plan: Plan, study: StudyFacts) -> dict[str, Statement]:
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
