"""The protocol's plan of analysis."""

from typing import Annotated

from pydantic import Field

from cases.protocol import Label, Section
from reviews.forms.definition import FormDefinition

_Positive = Annotated[float, Field(gt=0)]
_SCORED = ("scale", "yes_no", "number")


class AnalysisSection(Section):
    subgroups: tuple[Label, ...] = ()
    harm_tolerance: Annotated[float, Field(gt=0, lt=1)] | None = None
    good_from: dict[str, int] = {}
    margins: dict[str, _Positive] = {}
    weights: dict[str, _Positive] = {}

    def check(self, form: FormDefinition) -> None:
        scores = {
            question.name: question
            for question in form.questions
            if question.type in _SCORED
            and question.about == "answer"
            and question.favourable != "neither"
            and not question.when
        }
        for setting in ("good_from", "margins", "weights"):
            if unknown := getattr(self, setting).keys() - scores.keys():
                raise ValueError(
                    f"analysis.{setting} names {', '.join(sorted(unknown))}, but it takes only "
                    "scale, yes/no and number questions that are always asked of an answer and "
                    "have a favourable end"
                )
        for name, point in self.good_from.items():
            if scores[name].type != "scale" or not 1 <= point <= len(scores[name].options):
                raise ValueError(f"analysis.good_from: {name} has no point {point}")
        for name, margin in self.margins.items():
            question = scores[name]
            ends = (question.maximum or 0) - (question.minimum or 0)
            if margin >= (span := ends or len(question.choices) - 1):
                raise ValueError(f"analysis.margins: {name} spans {span:g}, so its margin is less")
        if self.harm_tolerance and not any(q.type == "harm" for q in form.questions):
            raise ValueError("analysis.harm_tolerance needs a harm question")
