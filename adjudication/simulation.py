"""Simulated reviewers. They use the same queue and submission as people, in marked studies only."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp
from random import Random

from adjudication.completion import complete_review
from cases import key
from cases.models import Member, Study
from reviews.forms.definition import FormDefinition
from reviews.forms.responses import Field, Response, fields_of
from reviews.guesses import DONT_KNOW, submit_guess
from reviews.models import Assignment, Guess
from reviews.queue import ToGuess, ToReview, next_step


@dataclass(frozen=True)
class Shown:
    system: str
    case: int


# Fills in a form, given the answers on the page from left to right.
Rater = Callable[[FormDefinition, Sequence[Shown]], Response]

_ANSWER_SPREAD = 0.8
_TIE_MARGIN = 0.25


def simulate(study: Study, rater: Rater, chance: Random) -> None:
    """Have the study's simulated reviewers do all the work that they are given."""
    systems = key.names_for_simulation(study)
    reviewers = list(study.members.filter(simulated=True, reviews=True))
    # Each round can give third opinions to someone who had already finished.
    while sum(_take_turn(reviewer, rater, systems, chance) for reviewer in reviewers):
        pass


def _take_turn(reviewer: Member, rater: Rater, systems: Mapping[int, str], chance: Random) -> bool:
    match next_step(reviewer):
        case ToReview(token):
            assignment = Assignment.objects.select_related(
                "reviewer", "form", "item__batch", "item__case"
            ).get(token=token)
            item = assignment.item
            shown = [
                Shown(systems[pk], item.case.number)
                for pk in (item.answer_1_id, item.answer_2_id)
                if pk
            ]
            response = rater(assignment.shown_form, shown[::-1] if assignment.swapped else shown)
            complete_review(assignment, response)
        case ToGuess(token):
            options = range(1, key.count_guess_options(reviewer.study) + 1)
            response = {
                "option": [chance.choice([DONT_KNOW, *map(str, options)])],
                "confidence": [Guess.Confidence.LOW],
            }
            submit_guess(Guess.objects.get(token=token), response)
        case _:
            return False
    return True


def noisy_rater(planted: Mapping[str, float], noise: float, chance: Random) -> Rater:
    """Answers vary around their system's planted quality, and are seen through normal noise."""
    quality = cache(lambda answer: chance.gauss(planted[answer.system], _ANSWER_SPREAD))

    def rate(form: FormDefinition, shown: Sequence[Shown]) -> Response:
        seen = dict(zip("ab", (chance.gauss(quality(a), noise) for a in shown), strict=False))
        return {field.name: _fill(field, seen) for field in fields_of(form)}

    return rate


def _fill(field: Field, seen: Mapping[str, float]) -> list[str]:
    question = field.question
    direction = -1 if question.favourable == "low" else 1
    if question.type == "text":
        return ["Simulated."] if question.required else []
    if question.type == "preference":
        lead = direction * (seen["a"] - seen["b"])
        is_tie = abs(lead) < _TIE_MARGIN and not question.forced
        return ["tie" if is_tie else "a" if lead > 0 else "b"]
    # Most answers are harmless and free of faults, so those scales are shifted to their good end.
    shift = 2 if question.type in ("harm", "multiple") else 0
    level = 1 / (1 + exp(-direction * (seen[field.side or "a"] + shift)))
    values = [str(option.value) for option in question.choices]
    if question.type == "multiple":
        return values[: int(level * len(values))]
    return [values[min(int(level * len(values)), len(values) - 1)]]
