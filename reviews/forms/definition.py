from collections.abc import Callable, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, SerializeAsAny, model_validator

from cases.protocol import Label, Section
from reviews.forms.questions import Question, Target
from reviews.forms.wording import Translation, Wording

MAX_QUESTIONS = 500
_BEFORE_STEP = "\N{EM SPACE}"


class FormDefinition(Section):
    kind: Literal["pairwise", "rubric"]
    case_alone: bool = False  # No answer is shown: reviewers write the reference standard.
    show_reasoning: bool = False
    show_reference: bool = False
    case_fields: tuple[Label, ...] = ()  # Every case must have them, and reviewers see them.
    marks: bool = True
    questions: Annotated[tuple[SerializeAsAny[Question], ...], Field(max_length=MAX_QUESTIONS)]
    translations: tuple[Translation, ...] = ()

    @model_validator(mode="after")
    def _questions_fit_together(self) -> Self:
        earlier: dict[str, Question] = {}
        for question in self.questions:
            if question.name in earlier:
                raise ValueError(f"two questions are named '{question.name}'")
            question.check_condition(earlier)
            earlier[question.name] = question
        if all(question.is_text for question in self.questions):
            raise ValueError("a form needs at least one question that is not free text")
        self._check_written_answers()
        if self.kind == "rubric" and any(q.about == "pair" for q in self.questions):
            raise ValueError("a rubric form shows one answer, so it cannot ask about a pair")
        if self.kind == "pairwise" and self.needs_steps:
            raise ValueError("only a rubric form can ask a question of each step")
        return self

    def _check_written_answers(self) -> None:
        written = [q for q in self.questions if q.is_text and q.key]
        if written and not self.case_alone:
            raise ValueError(
                f"the text question '{written[0].name}' cannot be a key question, unless the form "
                "shows a case alone"
            )
        if self.case_alone and not (written and written[0].required):
            raise ValueError("a form of a case alone needs a required text as a key question")
        of_answers = any(q.each_step or q.primary or q.is_harm for q in self.questions)
        if self.case_alone and (self.kind == "pairwise" or of_answers):
            raise ValueError(
                "a form of a case alone has no answer to compare, so it is a rubric with no "
                "primary question, harm or steps"
            )

    def targets(self, question: Question) -> tuple[Target, ...]:
        if question.about == "pair":
            return ("pair",)
        return ("answer_1", "answer_2") if self.kind == "pairwise" else ("answer_1",)

    @property
    def needs_criteria(self) -> bool:
        return any(question.takes_criteria for question in self.questions)

    def with_criteria(self, criteria: Sequence[str]) -> Self:
        """As it is asked of one case: its criteria are the options of the checklist."""
        questions = tuple(
            q.model_copy(update={"options": tuple(criteria)}) if q.takes_criteria else q
            for q in self.questions
        )
        return self.model_copy(update={"questions": questions})

    @property
    def needs_steps(self) -> bool:
        return any(question.each_step for question in self.questions)

    def with_steps(self, steps: Sequence[str]) -> Self:
        """As it is asked of one answer: a question for each of its steps, which it quotes."""
        questions: list[Question] = []
        for question in self.questions:
            name, label = question.name, question.label + _BEFORE_STEP
            questions += [question] * (not question.each_step) or [
                question.model_copy(update={"name": f"{name}.{n}", "label": f"{label}{n}. {step}"})
                for n, step in enumerate(steps, 1)
            ]
        return self.model_copy(update={"questions": tuple(questions)})

    def as_rated(self) -> list[Question]:
        return [rated for question in self.questions for rated in question.as_rated()]

    def flattened(self) -> Self:
        """The same form with one value to a field, for showing stored ratings."""
        return self.model_copy(update={"questions": tuple(self.as_rated())})

    def wording(self, language: str, ours: Callable[[str], str]) -> Wording:
        table = {each.text: getattr(each, language, "") for each in self.translations}
        wording = Wording(ours, table)
        for question in self.questions:
            if question.each_step:
                asked, between, step = question.label.partition(_BEFORE_STEP)
                table[question.label] = wording.theirs(asked) + between + step
            say = ours if question.graded else wording.theirs
            for part in question.parts:
                table[f"{question.label} {part}"] = f"{wording.theirs(question.label)} {say(part)}"
        return wording

    def can_be_disputed(self, reviews: int) -> bool:
        return self.has_disagreements(reviews) or any(q.escalate_from for q in self.questions)

    def has_disagreements(self, reviews: int) -> bool:
        """Of the kind that go to a third expert."""
        return reviews > 1 and any(
            q.key and q.settled_by(reviews) != "mean" for q in self.questions
        )
