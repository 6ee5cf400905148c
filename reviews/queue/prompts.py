"""A reviewer's next step in words, for their home page, their empty queue and their mail."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext

from cases.models import Member, Study
from reviews.forms.wording import N_
from reviews.queue import steps
from reviews.queue.next_step import next_step, outside_reviewing
from reviews.queue.steps import Idle
from reviews.showing.notices import rulings_for
from reviews.staffing.fatigue import Break

_UP_TO_DATE = N_("You are up to date")
_WHY_IDLE = {
    Idle.CLOSED: (N_("This study has closed"), ""),
    Idle.NOT_OPEN: (N_("This study has not opened yet."), ""),
    Idle.NOT_QUALIFIED: (
        N_("You did not pass the test"),
        N_("Thank you for your time. The coordinator can give you another try."),
    ),
    Idle.ENDED: (N_("Your part in this study has ended"), N_("The coordinator can tell you more.")),
    Idle.PAUSED: (
        N_("The coordinator has paused your work"),
        N_("You can go on when they resume it."),
    ),
    Idle.PREPARING: (N_("More work is being prepared"), N_("This usually takes a few seconds.")),
    Idle.BATCH_PAUSED: (
        N_("The coordinator has paused this batch"),
        N_("Your items are kept for you. You can go on when it is resumed."),
    ),
    Idle.FULL: (
        N_("You have done your share"),
        N_("If you would like more, ask the coordinator to raise your capacity."),
    ),
    Idle.SCHEDULED: (_UP_TO_DATE, N_("The study spreads your remaining items over time.")),
    Idle.COLLEAGUES: (
        _UP_TO_DATE,
        N_(
            "The remaining work is with your colleagues. Some of it may come to you, as they "
            "finish or if they are away."
        ),
    ),
    Idle.MORE_TO_COME: (
        _UP_TO_DATE,
        N_("More will appear when the coordinator releases the next batch."),
    ),
    Idle.DONE: (
        _UP_TO_DATE,
        N_(
            "There is nothing more for you. A few items may still be added before the study closes."
        ),
    ),
}


@dataclass(frozen=True)
class Prompt:
    step: steps.Step
    says: str
    detail: str = ""
    action: str = ""  # the words on its button, if there is something to do now


@contextmanager
def rehearsing() -> Iterator[None]:
    """Whatever is changed inside is undone, and no task hears of it."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def prompt_for(reviewer: Member) -> Prompt:
    """What they would be given if they asked now.

    The scheduler itself is asked, and what it did is undone, so that the two cannot differ.
    """
    if reviewer.study.state != Study.State.OPEN:
        return in_words(reviewer, outside_reviewing(reviewer.study, reviewer))
    with rehearsing():
        step = next_step(reviewer)
    return in_words(reviewer, step)


def in_words(reviewer: Member, step: steps.Step) -> Prompt:
    says, detail, action = _words(reviewer, step)
    return Prompt(step, *(words and gettext(words) for words in (says, detail, action)))


def _words(reviewer: Member, step: steps.Step) -> tuple[str, str, str]:
    if isinstance(step, steps.Wait):
        return *_WHY_IDLE[step.why], ""
    if isinstance(step, Break):
        return (
            N_("That is enough for today") if step.ends_the_day else N_("Time for a break"),
            "",
            "",
        )
    if isinstance(step, steps.ToGuess):
        return N_("A short questionnaire is waiting."), "", N_("Answer it")
    if isinstance(step, steps.ToRule):
        return N_("An objection is waiting for your ruling."), "", N_("Rule on it")
    if isinstance(step, steps.ToRead) and rulings_for(reviewer).filter(token=step.token).exists():
        return N_("There is a ruling on your objection."), "", N_("Read the ruling")
    has_begun = reviewer.assignments.exclude(submitted_at=None).exists()
    action = N_("Continue") if has_begun else N_("Start reviewing")
    if isinstance(step, steps.ToConsent):
        return N_("The study needs your consent."), "", action
    if isinstance(step, steps.ToRead):
        return N_("There is a message for you."), "", action
    # A third opinion, or its second stage, is announced as any other item is.
    return N_("Items are waiting for you."), "", action
