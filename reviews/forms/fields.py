"""A form as a reviewer sees it: in their language, and in terms of sides."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from reviews.forms.definition import FormDefinition
from reviews.forms.questions import CANNOT_JUDGE, Option, Question, Ratings, Target, Value
from reviews.forms.wording import AS_WRITTEN, N_, Wording

Side = Literal["a", "b"]

MUCH = "_much"  # ends the value of a graded preference's outer options
SIDE_NAMES = {"a": N_("Answer A"), "b": N_("Answer B")}
_CANNOT_JUDGE = Option(CANNOT_JUDGE, N_("Cannot judge"))


def answers_by_side(swapped: bool) -> dict[str, Target]:
    return {"a": "answer_2", "b": "answer_1"} if swapped else {"a": "answer_1", "b": "answer_2"}


@dataclass(frozen=True)
class Field:
    """One question asked of one side, or of the pair."""

    question: Question
    side: Side | None
    has_twin: bool  # on the other side
    wording: Wording = AS_WRITTEN
    trigger: "Field | None" = None  # the field that `question.when` speaks of

    @property
    def name(self) -> str:
        return f"{self.side or 'pair'}-{self.question.name}"

    @property
    def label(self) -> str:
        return self.wording.theirs(self.question.label)

    @property
    def help(self) -> str:
        return self.wording.theirs(self.question.help)

    @property
    def title(self) -> str:
        """Tells it from its twin."""
        if self.side and self.has_twin:
            return f"{self.wording.ours(SIDE_NAMES[self.side])}: {self.label}"
        return self.label

    @property
    def options(self) -> list[Option]:
        question, ours = self.question, self.wording.ours
        say = self.wording.theirs if question.has_own_options else ours
        options = [
            Option(o.value, say(o.label), o.meaning and ours(o.meaning)) for o in question.offered
        ]
        if question.cannot_judge:
            options.append(replace(_CANNOT_JUDGE, label=ours(_CANNOT_JUDGE.label)))
        return options

    @property
    def triggers(self) -> list[Option]:
        """The options of its trigger after which it is asked."""
        if not (self.trigger and self.question.when):
            return []
        wanted = {str(value) for value in self.question.when.values}
        if "winner" in wanted:
            wanted |= {side + grade for side in "ab" for grade in ("", MUCH)}
        return [option for option in self.trigger.options if str(option.value) in wanted]

    def key(self, *, swapped: bool) -> tuple[str, Target]:
        """Where its value stands among the ratings."""
        return self.question.name, answers_by_side(swapped)[self.side] if self.side else "pair"

    def in_words(self, value: Value, *, swapped: bool) -> str:
        """A stored value, as it would read on this page."""
        question = self.question
        if question.is_preference:
            sides = {str(answer): side for side, answer in answers_by_side(swapped).items()}
            value = sides.get(str(value), value)
        label = next((option.label for option in self.options if option.value == value), "")
        return label if label and value == CANNOT_JUDGE else question.in_words(value, label)


def fields_of(form: FormDefinition, wording: Wording = AS_WRITTEN) -> list[Field]:
    """In the order of the page: side A, side B, then the pair."""
    pairwise = form.kind == "pairwise"
    sides: tuple[Side | None, ...] = ("a", "b", None) if pairwise else ("a",)
    fields: dict[tuple[Side | None, str], Field] = {}
    for side in sides:
        for question in form.questions:
            if (question.about == "pair") == (side is None):
                trigger = fields.get((side, question.when.question)) if question.when else None
                fields[side, question.name] = Field(question, side, pairwise, wording, trigger)
    return list(fields.values())


@dataclass(frozen=True)
class Comparison:
    headings: list[str]
    rows: list[tuple[str, list[str]]]  # a question, and what each review says


def side_by_side(
    form: FormDefinition, wording: Wording, reviews: Mapping[str, Ratings], *, swapped: bool
) -> Comparison:
    """Reviews in words, with answers A and B as they stand on the reader's own page."""
    rows = []
    for field in fields_of(form.flattened(), wording):
        values = [ratings.get(field.key(swapped=swapped)) for ratings in reviews.values()]
        said = ["" if value is None else field.in_words(value, swapped=swapped) for value in values]
        if any(said):
            rows.append((field.title, said))
    return Comparison(list(reviews), rows)
