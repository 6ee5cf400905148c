"""Training items, which the protocol holds with the ratings that it expects."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from cases.material.parts import Part
from cases.material.transcript import read_transcript
from cases.protocol import Prose, Section
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import Question, Ratings, Target, Value
from reviews.forms.steps import step_labels

Use = Literal["practice", "test", "check"]
_Accepted = int | str | Annotated[tuple[int | str, ...], Field(min_length=1)]
_Text = Annotated[Prose, StringConstraints(min_length=1)]


class Exercise(Section):
    use: Use
    question: _Text
    reference: Prose = ""
    guideline: Prose = ""
    criteria: tuple[_Text, ...] = ()
    answers: tuple[_Text, ...]
    # By question and, where a pairwise form asks it of each answer, by answer.
    expected: Annotated[dict[str, _Accepted | dict[Target, _Accepted]], Field(min_length=1)]
    feedback: Prose = ""

    def turns(self) -> list[str | tuple[Part, ...]]:
        """Each answer, as its turns if it is written as a transcript."""
        return [read_transcript(text) if text.startswith("[[") else text for text in self.answers]

    def accepted(self, form: FormDefinition) -> dict[tuple[str, Target], tuple[Value, ...]]:
        """The values that pass. Raises ValueError where the exercise does not fit the form."""
        if len(self.answers) != (shown := 2 if form.kind == "pairwise" else 1):
            raise ValueError(f"a {form.kind} form shows {shown} of the answers, no more or fewer")
        if form.needs_criteria and not self.criteria:
            raise ValueError("the form has a checklist of criteria, so an exercise needs some")
        questions = {each.name: each for each in rated_in(form, self.criteria, self.answers[0])}
        accepted: dict[tuple[str, Target], tuple[Value, ...]] = {}
        for name, expected in self.expected.items():
            if name not in questions:
                raise ValueError(f"the form has no question '{name}'")
            targets = form.targets(questions[name])
            offered = [option.value for option in questions[name].choices]
            by_target = expected if isinstance(expected, dict) else dict.fromkeys(targets, expected)
            for target, given in by_target.items():
                values = given if isinstance(given, tuple) else (given,)
                if target not in targets or not set(values) <= set(offered):
                    raise ValueError(f"'{name}' is rated {offered} for {' and '.join(targets)}")
                accepted[name, target] = values
        return accepted

    def is_passed(self, form: FormDefinition, ratings: Ratings) -> bool:
        return all(ratings.get(key) in values for key, values in self.accepted(form).items())


def rated_in(form: FormDefinition, criteria: Sequence[str], answer: str) -> list[Question]:
    """The questions that an exercise with these criteria and this first answer is rated on."""
    steps = step_labels(read_transcript(answer)) if answer.startswith("[[") else []
    return form.with_criteria(criteria).with_steps(steps).as_rated()
