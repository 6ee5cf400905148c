"""Every case of an unblinded snapshot with what the reviews made of it, the most telling first."""

from collections.abc import Iterable
from dataclasses import dataclass

from adjudication.casebook.faults import add_faults
from adjudication.casebook.opinions import add_opinions
from adjudication.casebook.outcomes import add_outcomes, deciding_question, leader_of
from adjudication.casebook.shapes import JudgedAnswer, JudgedCase
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.sitting import naturally
from adjudication.report.ratings.subgroups import subgroups_of
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import Snapshot


@dataclass(frozen=True)
class Judged:
    cases: list[JudgedCase]
    systems: list[str]
    subgroups: list[str]
    leader: str
    decided_by: str  # the question whose ratings give the outcomes


def judge_cases(snapshot: Snapshot, labels: Iterable[str]) -> Judged:
    """`labels` are all of the study's cases. A snapshot lacks those that nobody reviewed."""
    snapshot = with_points(snapshot)
    rated = Rated.of(snapshot)
    cases = {label: JudgedCase(label) for label in sorted(labels, key=naturally)}
    answers = {}
    for name, system in sorted(rated.system_of.items(), key=lambda pair: pair[1]):
        answers[name] = cases[rated.case_of[name]].answers.setdefault(system, JudgedAnswer(system))
    add_opinions(cases, snapshot, rated.snapshot)
    add_outcomes(cases, answers, rated)
    add_faults(cases, answers, rated)
    subgroups = {
        f"{each.field}: {value}": members
        for each in subgroups_of(snapshot, set(cases) if snapshot.exam else None)
        for value, members in each.values.items()
    }
    for subgroup, members in subgroups.items():
        for label in members:
            cases[label].subgroups.append(subgroup)
    leader, deciding = leader_of(rated), deciding_question(snapshot)
    in_order = sorted(cases.values(), key=lambda case: _how_telling(case, leader), reverse=True)
    return Judged(in_order, rated.systems, [*subgroups], leader, deciding.label if deciding else "")


def _how_telling(case: JudgedCase, leader: str) -> tuple[float, ...]:
    answers, own = case.answers.values(), case.answers.get(leader)
    return (
        max((answer.severity or 0 for answer in answers if answer.severe), default=0),
        own is not None and own.outcome in ("lost", "wrong"),
        sum(answer.outcome == "wrong" for answer in answers),
        case.disagreement,
        case.is_judged,
    )
