"""One study's results, case by case, in terms that another study can share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.ballots import points
from adjudication.report.results.harm import counted_units, severity
from adjudication.report.results.scores import number_for
from adjudication.snapshot.grades import with_grades
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import QuestionRow, Snapshot
from annotate.grouping import grouped


@dataclass(frozen=True)
class Measure:
    """Two studies share one only if they asked it in the same words, with the same options."""

    label: str
    kind: str  # a type of question, or "passes"
    favourable: str | None
    definition: tuple[object, ...]
    primary: bool = field(compare=False)
    by_standard: bool = field(default=False, compare=False)

    @property
    def is_share(self) -> bool:
        return self.kind not in ("scale", "number")


class Place(NamedTuple):
    case: str  # the digest of its content
    opponent: str  # in a preference
    standard: tuple[object, ...]  # the exam's key or the criteria, where the measure rests on them


class Outcomes:
    def __init__(self, snapshot: Snapshot, digests: Mapping[str, str]) -> None:
        """`digests` are by label. Runs of a case have one digest, and so are averaged."""
        self._rated = rated = Rated.of(with_points(with_grades(snapshot)))
        self.title, self.simulated = snapshot.study.title, snapshot.study.simulated
        self.systems = rated.systems
        self.labels: dict[str, str] = {}
        self.groups: dict[str, str] = {}
        for answer, label in sorted(rated.case_of.items(), key=lambda each: each[1]):
            self.labels.setdefault(digests[label], label)
            self.groups.setdefault(digests[label], rated.group_of[answer])
        standards: dict[str, list[object]]
        standards = grouped((row.case, (row.text, row.points)) for row in snapshot.criteria)
        for label, key in snapshot.exam.keys.items() if snapshot.exam else ():
            standards[label].append(key)
        self.values: dict[Measure, dict[str, dict[Place, list[float]]]] = {}
        for measure, answer, opponent, value in self._all_values():
            label = rated.case_of[answer]
            place = Place(digests[label], opponent, (*standards[label],) * measure.by_standard)
            own = self.values.setdefault(measure, defaultdict(dict))[rated.system_of[answer]]
            own.setdefault(place, []).append(value)

    def _all_values(self) -> Iterator[tuple[Measure, str, str, float]]:
        rated, exam = self._rated, self._rated.snapshot.exam
        rule = sorted(
            (row.label, row.options, row.favourable, rated.plan.good_from.get(name))
            for name in rated.plan.passes
            for row in rated.wordings(name)[-1:]
        )
        label = "Right answer" if exam else rated.plan.pass_label
        passing = Measure(
            label, "passes", "high", tuple(rule), primary=True, by_standard=bool(exam)
        )
        yield from ((passing, answer, "", value) for answer, value in rated.passes.items())
        for row in sorted(rated.snapshot.questions, key=lambda row: not row.primary):
            # A question with a condition is asked of different answers in each study.
            if not (exam or row.condition or row.per_criterion or row.margin_of):
                measure = _measure_of(row)
                yield from ((measure, *each) for each in self._values_of(row))

    def _values_of(self, row: QuestionRow) -> Iterator[tuple[str, str, float]]:
        rated = self._rated
        if row.type == "preference":
            for unit in rated.scored(row):
                one, two = unit.item.answer_1, unit.item.answer_2 or ""
                for vote in unit.first.values():
                    yield one, rated.system_of[two], points(row, vote, "answer_1")
                    yield two, rated.system_of[one], points(row, vote, "answer_2")
        elif row.about == "answer" and row.type == "harm":
            units = counted_units(row, rated.units[row.name])
            for unit in sorted(units, key=lambda u: (len(u.item.case), u.item.case)):  # by run
                yield unit.answer or "", "", float(severity(row, unit) >= row.severe_threshold)
        elif row.about == "answer" and row.type in ("scale", "number", "yes_no"):
            for unit, value in rated.final_scores(row, number_for(row)):
                yield unit.answer or "", "", float(value)


def pooled(measure: Measure, values: list[float]) -> float:
    """Harm counts by its worst, and is never averaged."""
    return max(values) if measure.kind == "harm" else fmean(values)


def pooled_alike(measure: Measure, old: list[float], new: list[float]) -> tuple[float, float]:
    """The worst of three runs is worse than that of one, so harm takes as many from each."""
    most = min(len(old), len(new)) if measure.kind == "harm" else None
    return pooled(measure, old[:most]), pooled(measure, new[:most])


def _measure_of(row: QuestionRow) -> Measure:
    favourable = {"harm": "low", "preference": row.favourable and "high"}.get(
        row.type, row.favourable
    )
    definition = row.options, row.favourable, row.severe_from, row.unit, row.limits
    return Measure(row.label, row.type, favourable, definition, row.primary, bool(row.score_of))
