"""Simulated reviewers. They use the same queue and submission as people, in marked studies only."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from adjudication.disputes.completion import complete_review
from adjudication.disputes.second_stage import decide
from adjudication.looks.making import look_and_go_on
from cases import key
from cases.models import Member, Study
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.forms.responses import Response
from reviews.guessing.guesses import DONT_KNOW, submit_guess
from reviews.models import Assignment, Guess
from reviews.panel.profiles import consent_digest, give_consent
from reviews.protocol.document import Protocol
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToDecide, ToGuess, ToReview


@dataclass(frozen=True)
class Shown:
    system: str
    case: int


# Fills in a form, given the answers on the page from left to right.
Rater = Callable[[FormDefinition, Sequence[Shown]], Response]

_ANSWER_SPREAD = 0.8


def simulate(study: Study, rater: Rater, chance: Random) -> None:
    """Have the study's simulated reviewers do all the work that they are given."""
    systems = key.names_for_simulation(study)
    reviewers = list(study.members.filter(simulated=True, reviews=True))
    for reviewer in reviewers:
        give_consent(reviewer, consent_digest(Protocol.stored(study.protocol)))
    # Each round can give third opinions to someone who had already finished.
    while sum(_take_turn(reviewer, rater, systems, chance) for reviewer in reviewers):
        look_and_go_on(study.pk)


def _take_turn(reviewer: Member, rater: Rater, systems: Mapping[int, str], chance: Random) -> bool:
    match next_step(reviewer):
        case ToReview(token):
            assignment, shown = _opened(token, systems)
            complete_review(assignment, rater(assignment.shown_form, shown))
        case ToDecide(token):
            assignment, shown = _opened(token, systems)
            decide(assignment, rater(assignment.shown_form.flattened(), shown), "Simulated.")
        case ToGuess(token):
            guess = Guess.objects.get(token=token)
            options = range(1, len(guess.choices) + 1)
            response: Response = {
                "option": [chance.choice([DONT_KNOW, *map(str, options)])],
                "confidence": [Guess.Confidence.LOW],
            }
            submit_guess(guess, response)
        case _:
            return False
    return True


def _opened(token: str, systems: Mapping[int, str]) -> tuple[Assignment, list[Shown]]:
    related = ("reviewer__study", "form", "item__plan", "item__case")
    assignment = Assignment.objects.select_related(*related).get(token=token)
    item = assignment.study_item
    shown = [Shown(systems[answer], item.case.number) for answer in item.answer_ids]
    return assignment, shown[::-1] if assignment.swapped else shown


def noisy_rater(planted: Mapping[str, float], noise: float, chance: Random) -> Rater:
    """Answers vary around their system's planted quality, and are seen through normal noise."""
    quality = cache(lambda answer: chance.gauss(planted[answer.system], _ANSWER_SPREAD))

    def rate(form: FormDefinition, shown: Sequence[Shown]) -> Response:
        seen = dict(zip("ab", (chance.gauss(quality(a), noise) for a in shown), strict=False))
        return {f.name: f.question.simulated(seen, f.side or "a") for f in fields_of(form)}

    return rate
