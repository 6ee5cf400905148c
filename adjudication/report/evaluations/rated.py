"""A study's answers with their final ratings, and figures by system over any choice of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from statistics import fmean
from typing import Self

import numpy as np

from adjudication.document.counts import Traced, one_each, traced
from adjudication.report.ratings.units import Unit, units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.report.results.scores import ToNumber, sums_and_totals, unit_scores
from adjudication.snapshot.tables import AnswerRow, OtherAnswerRow, QuestionRow, Snapshot, Value
from adjudication.stats.estimate import Estimate, Floats
from adjudication.stats.means import Share, means, proportions, shares, summed_by_case
from adjudication.stats.ratings import places
from annotate.grouping import grouped
from cases.material.exams.options import option_named
from cases.tables.vocabulary import spelling_key
from reviews.forms.questions import is_good

ByAnswer = Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Mean(Estimate):
    cases: int


class Rated:
    def __init__(self, snapshot: Snapshot, units: dict[str, list[Unit]]) -> None:
        self.snapshot, self.units, self.plan = snapshot, units, snapshot.analysis
        self.seed = snapshot.study.bootstrap_seed
        others = {row.answer: row.system for row in snapshot.other_answers}
        self.system_of = snapshot.systems_by_answer | others
        self.systems = sorted(set(self.system_of.values()))

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """By the reviews that count: an excluded reviewer's are left out."""
        kept = without_excluded(snapshot)
        return cls(kept, units_by_question(kept))

    @property
    def _answers(self) -> tuple[AnswerRow | OtherAnswerRow, ...]:
        return (*self.snapshot.answers, *self.snapshot.other_answers)

    @cached_property
    def words_of(self) -> dict[str, int]:
        return {row.answer: row.words for row in self._answers}

    @cached_property
    def fields_of(self) -> dict[str, dict[str, str]]:
        """By case, and then by the field's `spelling_key`."""
        key = cache(spelling_key)
        return {r.case: {key(n): v for n, v in r.fields.items()} for r in self.snapshot.cases}

    @cached_property
    def case_of(self) -> dict[str, str]:
        return {row.answer: row.case for row in self._answers}

    @cached_property
    def group_of(self) -> dict[str, str]:
        groups = {item.case: item.group for item in self.snapshot.items}
        groups |= {row.case: row.group for row in self.snapshot.other_answers}
        return {answer: groups[case] for answer, case in self.case_of.items()}

    def wordings(self, name: str | None) -> list[QuestionRow]:
        """An amendment can give a question several. The plan fits only those of its last type."""
        rows = [row for row in self.snapshot.questions if row.declared_name == name]
        rows.sort(key=lambda row: max(row.form_versions, default=0))
        return [row for row in rows if row.type == rows[-1].type]

    def values(self, name: str, read: Callable[[QuestionRow], ToNumber]) -> dict[str, float]:
        """By answer: the third expert's verdict, or else the mean of the first ratings."""
        scores = (s for q in self.wordings(name) for s in self.final_scores(q, read(q)))
        found = grouped((unit.answer or "", value) for unit, value in scores)
        return {answer: fmean(values) for answer, values in found.items()}

    def scored(self, question: QuestionRow) -> list[Unit]:
        return [u for u in self.units[question.name] if u.has_score and not u.unanswerable]

    def final_scores(self, question: QuestionRow, read: ToNumber) -> Iterable[tuple[Unit, float]]:
        units = self.scored(question)
        return zip(units, unit_scores(units, read)[0], strict=True)

    def decided(self, name: str) -> dict[str, float]:
        """1 where an answer is good on this question, and 0 where not. Even splits are left out."""
        found = self.values(name, lambda question: partial(self.is_good, question))
        return {answer: float(share > 0.5) for answer, share in found.items() if share != 0.5}

    def is_good(self, question: QuestionRow, value: Value) -> float:
        point = self.plan.good_from.get(question.declared_name)
        return float(is_good(value, question.favourable, point))

    @cached_property
    def passes(self) -> dict[str, float]:
        """One failure fails an answer, and passing takes every question."""
        if exam := self.snapshot.exam:
            keyed = {a: key for a, case in self.case_of.items() if (key := exam.keys[case])}
            return {answer: float(self.chosen.get(answer) == key) for answer, key in keyed.items()}
        each = [self.decided(name) for name in self.plan.passes]
        found = {answer: [one.get(answer) for one in each] for answer in self.case_of if each}
        return {a: float(0 not in v) for a, v in found.items() if 0 in v or None not in v}

    @cached_property
    def chosen(self) -> dict[str, str]:
        """In an exam: each answer's option, or "" if a reviewer found that it chooses none."""
        if (exam := self.snapshot.exam) is None:
            return {}
        read = {
            unit.answer or "": option_named(str(unit.verdict.value))
            for question in self.wordings(exam.rule["question"])
            for unit in self.units[question.name]
            if unit.verdict and unit.verdict.value is not None
        }
        return exam.chosen | {
            answer: exam.by_word.get(self.case_of[answer], {}).get(option, option)
            for answer, option in read.items()
        }

    def measure(self, name: str) -> dict[str, float]:
        return {row.answer: row.value for row in self.snapshot.measures if row.name == name}

    def by_case(self, values: ByAnswer) -> Floats:
        """Cases × systems, with the mean of each one's answers; NaN where it has none."""
        sums, counts = self._summed(values, dict.fromkeys(values, 1))
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

    def mean(self, values: ByAnswer) -> dict[str, Mean]:
        """Answers are averaged within a case, and then cases weigh the same."""
        return self._averaged(values, means)

    def share(self, values: ByAnswer) -> dict[str, Mean]:
        """The same, for values from 0 to 1."""
        return self._averaged(values, proportions)

    def ratio(self, events: ByAnswer, totals: ByAnswer) -> dict[str, Share]:
        """Of counts, so that each thing counted weighs the same."""
        found = shares(*self._summed(events, totals), self.seed)
        return {
            system: traced(
                share,
                count=self._things(system, events, totals),
                total=self._things(system, totals, totals),
                cases=self.cases_of(system, (answer for answer in totals if totals[answer])),
            )
            for system, share in zip(self.systems, found, strict=True)
        }

    def cases_of(self, system: str, answers: Iterable[str]) -> Iterator[str]:
        """What a count of "cases" among that system's answers counts."""
        own = (answer for answer in answers if self.system_of[answer] == system)
        return one_each((self.group_of[answer], self.case_of[answer]) for answer in own)

    def count(self, answers: Iterable[str]) -> int:
        return Traced.of(self.case_of[answer] for answer in answers)

    def _things(self, system: str, counts: ByAnswer, among: ByAnswer) -> Iterator[str]:
        for answer in among:
            if self.system_of[answer] == system:
                yield from [self.case_of[answer]] * int(counts.get(answer, 0))

    def _averaged(
        self, values: ByAnswer, average: Callable[[Floats, Floats, int], list[Estimate]]
    ) -> dict[str, Mean]:
        sums, totals = sums_and_totals(self.by_case(values))
        found = zip(self.systems, average(sums, totals, self.seed), totals.sum(axis=0), strict=True)
        return {
            name: Mean(**vars(figure), cases=Traced(cases, self.cases_of(name, values)))
            for name, figure, cases in found
        }

    def _summed(self, events: ByAnswer, totals: ByAnswer) -> tuple[Floats, Floats]:
        group, column = self.group_of, places(self.systems)
        rows = ((group[a], column[self.system_of[a]], events.get(a, 0), totals[a]) for a in totals)
        return summed_by_case((group[answer] for answer in totals), len(column), rows)


def with_cases(figures: Mapping[str, Mean]) -> list[tuple[str, Mean, int]]:
    """A row for each system that has any: its name, its figure and its cases."""
    return [(system, mean, mean.cases) for system, mean in figures.items() if mean.cases]


def only(values: ByAnswer, answers: Iterable[str]) -> dict[str, float]:
    return {answer: values[answer] for answer in answers if answer in values}


def on_unit_scale(question: QuestionRow) -> ToNumber:
    """From 0 at the scale's first point to 1 at its last."""
    return lambda value: (float(value) - 1) / (len(question.options) - 1)
