from datetime import date
from typing import Annotated

from pydantic import Field

from cases.protocol import Label, Section
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import Question

_Positive = Annotated[float, Field(gt=0)]
_NAMING_SCORES = ("good_from", "margins", "weights", "passes")
_SCORED = ("scale", "yes_no", "number")


class Reasoning(Section):
    """The questions behind the measures of reasoning."""

    names_diagnosis: str  # yes or no: the reasoning names the right diagnosis
    communication: str  # These two are scales.
    precision: str


class Prices(Section):
    region: Label
    date: date
    currency: Label
    tests: Annotated[dict[Label, Annotated[float, Field(ge=0)]], Field(max_length=20_000)]


class AnalysisSection(Section):
    subgroups: tuple[Label, ...] = ()
    harm_tolerance: Annotated[float, Field(gt=0, lt=1)] | None = None
    good_from: dict[str, int] = {}
    margins: dict[str, _Positive] = {}
    weights: dict[str, _Positive] = {}
    passes: tuple[str, ...] = ()  # An answer passes if it is good on all of these questions.
    pass_label: Label = "Passes"
    harm_source: str | None = None  # the question that tells omission from commission
    reasoning: Reasoning | None = None
    prices: Prices | None = None
    lay: bool = False  # The panel are patients or members of the public.

    def check(self, form: FormDefinition) -> None:
        scores = {
            question.name: question
            for question in form.questions
            if question.reported_as in _SCORED
            and question.about == "answer"
            and question.favourable != "neither"
            and not (question.when or question.each_step)
        }
        named = {name: [*getattr(self, name)] for name in _NAMING_SCORES}
        named["reasoning"] = [*dict(self.reasoning or ()).values()]
        for setting, names in named.items():
            if unknown := set(names) - scores.keys():
                raise ValueError(
                    f"analysis.{setting} names {', '.join(sorted(unknown))}, but it takes only "
                    "scale, yes/no and number questions that are always asked of an answer and "
                    "have a favourable end"
                )
        for name, point in self.good_from.items():
            if scores[name].reported_as != "scale" or not 1 <= point <= len(scores[name].choices):
                raise ValueError(f"analysis.good_from: {name} has no point {point}")
        for name, margin in self.margins.items():
            if margin >= (span := scores[name].span or len(scores[name].choices) - 1):
                raise ValueError(f"analysis.margins: {name} spans {span:g}, so its margin is less")
        if self.harm_tolerance and not any(q.is_harm for q in form.questions):
            raise ValueError("analysis.harm_tolerance needs a harm question")
        self._check_roles({question.name: question for question in form.questions})

    def _check_roles(self, questions: dict[str, Question]) -> None:
        for name in self.passes:
            if questions[name].reported_as != "yes_no" and name not in self.good_from:
                raise ValueError(f"analysis.passes: {name} is no yes/no, and has no good_from")
        if self.harm_source is not None:
            source = questions.get(self.harm_source)
            follows = source and source.when and questions[source.when.question].is_harm
            if not (source and source.reported_as == "choice" and follows):
                raise ValueError(
                    "analysis.harm_source must be a choice that follows a harm question"
                )
        if self.reasoning:
            types = [questions[name].reported_as for name in dict(self.reasoning).values()]
            if not self.passes or types != ["yes_no", "scale", "scale"]:
                raise ValueError(
                    "analysis.reasoning needs analysis.passes, a yes/no for names_diagnosis, and "
                    "scales for communication and precision"
                )
