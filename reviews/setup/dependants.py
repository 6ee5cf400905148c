"""What else in a protocol rests on a question, and so goes when that is removed or changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from annotate.errors import Refusal
from reviews.forms.definition import FormDefinition
from reviews.forms.exercises import Exercise
from reviews.protocol.analysis import AnalysisSection
from reviews.protocol.document import Protocol

_BY_QUESTION = {"margins": "its margin of non-inferiority", "weights": "its weight in the score"}


@dataclass
class Mended:
    sections: dict[str, dict[str, Any]] = field(default_factory=dict)
    losses: list[str] = field(default_factory=list)  # each in a sentence


def fitted_to(
    protocol: Protocol, form: FormDefinition, marks: Mapping[str, int], renamed: Mapping[str, str]
) -> Mended:
    """The other sections as they must be for this form and these pass marks."""
    return _Fitting(protocol, form, marks, renamed).mended()


class _Fitting:
    def __init__(
        self,
        protocol: Protocol,
        form: FormDefinition,
        marks: Mapping[str, int],
        renamed: Mapping[str, str],
    ) -> None:
        self.protocol, self.form, self.marks, self.renamed = protocol, form, marks, renamed
        self.labels = {q.name: q.label for q in (*form.questions, *protocol.form.questions)}
        self.analysis: dict[str, Any] = {}
        self.losses: list[str] = []

    def mended(self) -> Mended:
        self._fit_analysis(self.protocol.analysis)
        sections: dict[str, dict[str, Any]] = {"analysis": self.analysis}
        if exercises := self.protocol.training.exercises:
            fitted = (self._exercise(n, each) for n, each in enumerate(exercises, 1))
            sections["training"] = {"exercises": [each for each in fitted if each]}
        if name := self.protocol.exam.question:
            if self._now(name) not in {q.name for q in self.form.questions}:
                raise Refusal(f"The exam is scored by “{self.labels[name]}”, so it must stay.")
            sections["exam"] = {"question": self._now(name)}
        if design := self.protocol.design:
            aimed = design.model_copy(update={"question": self._now(design.question or "") or None})
            try:
                aimed.question_in(self.form)
            except ValueError as error:
                raise Refusal(
                    f"The study’s aim rests on “{self.protocol.aimed.label}”. Keep it or another "
                    "primary question that is always asked, or change the aim under Plan first."
                ) from error
            if aimed != design:
                sections["design"] = aimed.model_dump(mode="json")
        return Mended(sections, self.losses)

    def _now(self, name: str) -> str:
        stem, dot, part = name.partition(".")
        return self.renamed.get(stem, stem) + dot + part

    def _lose(self, name: str, what: str) -> None:
        self.losses.append(f"“{self.labels[name.partition('.')[0]]}”: {what}.")

    def _keeps(self, **settings: Any) -> bool:
        """Adds them to the analysis, if they fit."""
        if not _passes(lambda: AnalysisSection(**self.analysis | settings).check(self.form)):
            return False
        self.analysis |= settings
        return True

    def _fit_analysis(self, old: AnalysisSection) -> None:
        self.analysis = {"good_from": {}, "margins": {}, "weights": {}, "passes": []}
        self.analysis |= {"harm_source": None, "reasoning": None, "harm_tolerance": None}
        for name, point in self.marks.items():
            if not self._keeps(good_from=self.analysis["good_from"] | {name: point}):
                self._lose(name, "its pass mark, which needs a good end and to be always asked")
        for setting, what in _BY_QUESTION.items():
            for name, value in getattr(old, setting).items():
                if not self._keeps(**{setting: self.analysis[setting] | {self._now(name): value}}):
                    self._lose(name, what)
        for name in old.passes:
            if not self._keeps(passes=[*self.analysis["passes"], self._now(name)]):
                self._lose(name, f"its part in whether an answer counts as “{old.pass_label}”")
        if old.harm_source and not self._keeps(harm_source=self._now(old.harm_source)):
            self._lose(old.harm_source, "the report’s table of omission and commission")
        roles = dict(old.reasoning or ())
        if roles and not self._keeps(reasoning={role: self._now(n) for role, n in roles.items()}):
            needed = ", ".join(f"“{self.labels[name]}”" for name in roles.values())
            self.losses.append(f"The measures of reasoning, which need {needed} and a pass.")
        if old.harm_tolerance and not self._keeps(harm_tolerance=old.harm_tolerance):
            harm = next(q.name for q in self.protocol.form.questions if q.is_harm)
            self._lose(harm, "the safety floor")

    def _exercise(self, number: int, exercise: Exercise) -> dict[str, Any] | None:
        def fits(name: str) -> bool:
            alone = {self._now(name): exercise.expected[name]}
            return _passes(
                lambda: exercise.model_copy(update={"expected": alone}).accepted(self.form)
            )

        kept = {}
        for name, expected in exercise.expected.items():
            if fits(name) and not self._has_other_points(name):
                kept[self._now(name)] = expected
            else:
                self._lose(name, f"the rating that exercise {number} expects")
        if not kept:
            self.losses.append(f"Exercise {number}, which then expects nothing.")
            return None
        return exercise.model_copy(update={"expected": kept}).model_dump(mode="json")

    def _has_other_points(self, name: str) -> bool:
        """A rating is a place among the options, which would mean something else if they moved."""
        stem = name.partition(".")[0]
        [old] = (q.options * q.has_mean for q in self.protocol.form.questions if q.name == stem)
        [new] = (q.options * q.has_mean for q in self.form.questions if q.name == self._now(stem))
        return len(old) != len(new) or any(
            a != b and a in new for a, b in zip(old, new, strict=True)
        )


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except ValueError:
        return False
    return True
