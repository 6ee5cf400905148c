"""Six groups of indicators, so that what a study did not measure is as plain as what it did."""

from collections.abc import Sequence
from dataclasses import dataclass

from adjudication.report.evaluations.figures import Evaluation
from adjudication.snapshot.tables import QuestionRow, Snapshot

# Each group's meaning, and the sections that measure it.
_GROUPS = {
    "task": ("Is the answer right?", ("exam", "criteria", "passing")),
    "safety": ("Is it safe to follow?", ("harm-sources",)),
    "process": ("Was it reached soundly?", ("reasoning", "work-ups")),
    "uncertainty": ("Does it know when it may be wrong?", ("confidence",)),
    "resources": ("What does it cost?", ("resources",)),
    "generalisation": ("Does it hold when the case or the run changes?", ("variants", "runs")),
}


@dataclass(frozen=True)
class Indicator:
    label: str
    section: str  # where its figures stand
    question: QuestionRow | None = None


@dataclass(frozen=True)
class IndicatorGroup:
    name: str
    meaning: str
    indicators: tuple[Indicator, ...]  # none: not measured


def indicator_groups(
    snapshot: Snapshot, sections: Sequence[Evaluation]
) -> tuple[IndicatorGroup, ...]:
    groups: dict[str, list[Indicator]] = {name: [] for name in _GROUPS}
    for question in snapshot.questions:
        if group := _group_of(question):
            where = "safety" if question.type == "harm" else "results"
            groups[group].append(Indicator(question.label, where, question))
    for section in sections:
        for name, (_, own) in _GROUPS.items():
            groups[name] += [Indicator(section.title, section.name)] * (section.name in own)
        if any(table.name == "frontier" for table in section.tables):
            groups["resources"].append(Indicator("The cost of tests", section.name))
    if snapshot.cases and snapshot.analysis.subgroups:
        groups["generalisation"].append(Indicator("Pre-specified subgroups", "results"))
    return tuple(
        IndicatorGroup(name, _GROUPS[name][0], tuple(dict.fromkeys(found)))
        for name, found in groups.items()
    )


def _group_of(question: QuestionRow) -> str | None:
    if question.score_of or question.margin_of:
        return None
    if question.type == "harm":
        return question.indicator or "safety"
    return question.indicator or ("task" if question.primary else None)
