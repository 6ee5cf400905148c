"""Checks a file's entries against a study's answers and form, and gathers them into reviews."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from adjudication.disputes.rules import Key, escalating
from adjudication.external.imported.entries import RatingEntry
from adjudication.external.imported.values import Readings, read_value, read_winner, with_its_range
from annotate.errors import Refusal
from annotate.grouping import grouped
from cases.importing.ratings.clues import ONE_ITEM
from cases.importing.ratings.vote_words import bare
from cases.tables.cells import is_placeholder
from cases.tables.problems import listed, quoted
from cases.tables.table import folded, spelling_of
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import Question, Ratings, Target, Value

Answers = tuple[int, ...]  # one, or a pair in the order of their ids
OTHER: dict[Value, Target] = {"answer_1": "answer_2", "answer_2": "answer_1"}
_Named = TypeVar("_Named")
_RATER_CHARACTERS = 150  # with room for the mark after the name


@dataclass(frozen=True)
class KnownCase:
    id: int
    label: str
    criteria: tuple[str, ...]
    answers: dict[str, int]  # by system


@dataclass
class Given:
    """One rater's ratings of one item. `answer_1` is the first of `answers`."""

    place: str
    case: KnownCase
    answers: Answers
    rater: str
    form: FormDefinition  # as it is asked of this case
    ratings: Ratings = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    repeat: "Given | None" = None  # only the harm that escalates, in the same rater's repeat

    def ratings_for(self, answer_1: int) -> Ratings:
        """For the item on which this answer is `answer_1`."""
        if answer_1 == self.answers[0]:
            return self.ratings
        choices = {q.name for q in self.form.questions if q.is_preference}
        return {
            (name, OTHER.get(target, target)): OTHER.get(value, value) if name in choices else value
            for (name, target), value in self.ratings.items()
        }


class Checker:
    def __init__(self, form: FormDefinition, cases: Sequence[KnownCase]) -> None:
        self._form, self.readings = form, Readings()
        self._cases = _unambiguous((folded(c.label), c) for c in cases) | {
            c.label: c for c in cases
        }
        self._asked: dict[tuple[str, ...], tuple[FormDefinition, dict[str, Question]]] = {}
        self._given: dict[tuple[Answers, str], Given] = {}
        self._flags: dict[tuple[str, Answers, str], Given] = {}  # by the kind of row, too
        self.flags: list[Given] = []  # the harm that escalates, in other rows than a first's repeat
        self.unread: dict[str, str] = {}  # such rows whose harm cannot be read, and why
        harms = (question for question in form.questions if question.escalate_from)
        self._harms = {bare(text) for each in harms for text in (each.name, each.label)}

    def reviews(
        self, entries: Iterable[RatingEntry], complain: Callable[[str, str], None]
    ) -> list[Given]:
        for entry in entries:
            try:
                self._take(entry)
            except Refusal as refusal:
                if entry.kind == "first":
                    complain(entry.place, str(refusal))
                elif entry.kind != "training" and bare(entry.question) in self._harms:
                    self.unread.setdefault(entry.place, str(refusal))
        for (kind, answers, rater), flag in self._flags.items():
            if kind == "repeat" and (first := self._given.get((answers, rater))):
                first.repeat = flag
            elif kind != "training":
                self.flags.append(flag)
        for given in self._given.values():
            for place, cause in _misfits(given):
                complain(place, cause)
        return list(self._given.values())

    def _take(self, entry: RatingEntry) -> None:
        case = self._cases.get(entry.case) or self._cases.get(folded(entry.case))
        if not case and (numbered := ONE_ITEM.fullmatch(entry.case)):  # A header says "Case 12".
            case = self._cases.get(numbered[1])
        if not case:
            raise Refusal(f"the study has no case {quoted(entry.case)}.")
        if len(entry.rater) > _RATER_CHARACTERS or is_placeholder(entry.rater):
            raise Refusal(f"{quoted(entry.rater)} is not a rater's name.")
        form, questions = self._questions(case)
        question = questions.get(entry.question) or questions.get(bare(entry.question))
        question = question or questions.get(bare(entry.question).removesuffix("."))
        if not (question := question or with_its_range(entry.question, questions)):
            names = listed([question.name for question in form.as_rated()])
            raise Refusal(f"the form has no question {quoted(entry.question)}. It has {names}.")
        systems = self._systems(case, entry)
        answers = tuple(sorted(case.answers[system] for system in systems))
        target: Target = "pair"
        if question.about == "answer":
            rated = _system(case, entry.system) if entry.system or systems[1:] else systems[0]
            if rated not in systems:
                raise Refusal(f"{quoted(rated)} is not one of this row's two systems.")
            target = "answer_1" if case.answers[rated] == answers[0] else "answer_2"
        if question.is_preference:
            pair = systems[0], systems[1]
            value = read_winner(question, entry.value, pair, sided=bool(entry.system_a))
            winners = pair if folded(entry.value) in map(folded, pair) else ("system A", "system B")
            wins = {side: f"a win for {who}" for side, who in zip(OTHER, winners, strict=True)}
            meaning = wins.get(value or "") or _meaning(question, value)
            if value is not None and case.answers[pair[0]] != answers[0]:
                value = OTHER.get(value, value)
        else:
            value = read_value(question, entry.value)
            meaning = _meaning(question, value)
        if entry.kind != "first":
            rated_so = {} if value is None else {(question.name, target): value}
            if flags := escalating(form, rated_so):
                flag = Given(entry.place, case, answers, entry.rater, form)
                worst = self._flags.setdefault((entry.kind, answers, entry.rater), flag).ratings
                worst |= {at: max(int(v), int(worst.get(at, v))) for at, v in flags.items()}
            return
        if not question.is_text:
            self.readings.note(question.name, entry.value, meaning)
        if value is None:
            return
        if (given := self._given.get((answers, entry.rater))) is None:
            given = Given(entry.place, case, answers, entry.rater, form)
            self._given[answers, entry.rater] = given
        earlier = given.places.setdefault((question.name, target), entry.place)
        if given.ratings.setdefault((question.name, target), value) != value:
            raise Refusal(
                f"{quoted(entry.rater)} gave another value for {question.name} on {earlier}. "
                'Remove one, or mark it "repeat" in a kind column.'
            )

    def _questions(self, case: KnownCase) -> tuple[FormDefinition, dict[str, Question]]:
        criteria = case.criteria if self._form.needs_criteria else ()
        if criteria not in self._asked:
            form = self._form.with_criteria(criteria).with_steps([])
            spelt = ((text, q) for q in form.as_rated() for text in {bare(q.name), bare(q.label)})
            self._asked[criteria] = form, _unambiguous(spelt) | {q.name: q for q in form.as_rated()}
        return self._asked[criteria]

    def _systems(self, case: KnownCase, entry: RatingEntry) -> tuple[str, ...]:
        """Those of the item. A row need not name what its case leaves no choice about."""
        if self._form.kind == "rubric":
            if not entry.system and len(case.answers) == 1:
                return tuple(case.answers)
            return (_system(case, entry.system),)
        if not (entry.system_a or entry.system_b) and len(case.answers) == 2:
            return tuple(case.answers)
        if not (entry.system_a and entry.system_b):
            raise Refusal("the form compares two answers, so give system_a and system_b.")
        pair = _system(case, entry.system_a), _system(case, entry.system_b)
        if pair[0] == pair[1]:
            raise Refusal(f"it compares {quoted(pair[0])} with itself.")
        return pair


def _meaning(question: Question, value: Value | None) -> str:
    if value is None:
        return "a blank"
    labels = {option.value: option.label for option in question.choices}
    return quoted(labels[value]) if value in labels else str(value).replace("_", " ")


def _unambiguous(spelt: Iterable[tuple[str, _Named]]) -> dict[str, _Named]:
    return {text: found[0] for text, found in grouped(spelt).items() if len(found) == 1}


def _system(case: KnownCase, name: str) -> str:
    if not name:
        raise Refusal("it does not say whose answer is rated. Give the system.")
    if name in case.answers:
        return name
    for key in (folded, spelling_of):
        if len(alike := [system for system in case.answers if key(system) == key(name)]) == 1:
            return alike[0]
    raise Refusal(
        f"the case {quoted(case.label)} has no answer by {quoted(name)}. "
        f"Its systems are {listed(sorted(case.answers))}."
    )


def _misfits(given: Given) -> Iterable[tuple[str, str]]:
    """Values that the form would not have taken together."""
    ratings, who = given.ratings, quoted(given.rater)
    for question in given.form.questions:
        if question.graded:
            vote: Key = (question.name, "pair")
            margin: Key = (f"{question.name}.margin", "pair")
            if (ratings.get(vote, "") in OTHER) != (margin in ratings):
                place = given.places.get(margin) or given.places[vote]
                yield place, f"{who} must give {margin[0]} with a winner, and only with one."
        if not (when := question.when):
            continue
        names = {rated.name for rated in question.as_rated()}
        for (name, target), place in given.places.items():
            trigger = ratings.get((when.question, target))
            if name in names and ("winner" if trigger in OTHER else trigger) not in when.values:
                values = ", ".join(map(str, when.values))
                yield place, f"{name} is asked only where {when.question} is one of {values}."
