"""The blind guess: who does the reviewer think wrote an answer that they have already rated?"""

from collections.abc import Collection
from random import Random

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from annotate.prepared import Prepared
from cases import access, key
from cases.chance import stream
from cases.changes import changing, record
from cases.models import BlindedText, Member, Study
from reviews.collecting.ties import is_collecting_answers
from reviews.forms.responses import InvalidResponse, Response, read_text
from reviews.forms.wording import N_
from reviews.models import Assignment, Guess, Profile
from reviews.protocol import Protocol

DONT_KNOW = "unknown"


@Prepared
def guesses_left(reviewer: Member) -> QuerySet[Guess]:
    return reviewer.guesses.filter(made_at=None).order_by("pk")


def next_guess(reviewer: Member) -> Guess | None:
    return guesses_left.first(reviewer)


def guess_for(user: User, token: str) -> Guess:
    if guess := Guess.objects.filter(reviewer__in=access.memberships(user), token=token).first():
        return guess
    raise NotFound


def is_wanted(guess: Guess) -> bool:
    return guess.made_at is None and guess.reviewer.study.state == Study.State.OPEN


def is_asked(study: Study) -> bool:
    return (
        Protocol.stored(study.protocol).guess.when != "never" and key.count_guess_options(study) > 1
    )


def _may_ask_now(study: Study) -> bool:
    """The first guess fixes the options, and answers on their way in may bring another."""
    return is_asked(study) and not is_collecting_answers(study)


def owed(study: Study, reviewers: Collection[Member] | None = None) -> int:
    """How many guesses a draw would add now, for these reviewers or for all."""
    settings = Protocol.stored(study.protocol).guess
    if settings.when != "end" or not is_asked(study):
        return 0
    rated = _to_sample(study)
    rated = rated if reviewers is None else rated.filter(reviewer__in=reviewers)
    asked = dict(
        Guess.objects.filter(reviewer__study=study).values_list("reviewer").annotate(Count("pk"))
    )
    cases = rated.values_list("reviewer").annotate(Count("item__case", distinct=True))
    return sum(max(0, min(n, settings.answers - asked.get(member, 0))) for member, n in cases)


def _to_sample(study: Study) -> QuerySet[Assignment]:
    """First reviews of cases that their reviewer has neither guessed at nor recognised."""
    reviewer, case = OuterRef("reviewer"), OuterRef("item__case")
    recognised = Assignment.objects.filter(skip=Assignment.Skip.RECOGNISED)
    return Assignment.objects.filter(
        ~Exists(Guess.objects.filter(reviewer=reviewer, answer__case=case)),
        ~Exists(recognised.filter(reviewer=reviewer, item__case=case)),
        ~Q(reviewer__profile__training=Profile.Training.FAILED),
        reviewer__study=study,
        reviewer__removed_at=None,
        reviewer__imported=False,
        reviewer__profile__excluded_because="",
        item__voided="",
        state=Assignment.State.SUBMITTED,
        purpose=Assignment.Purpose.FIRST,
    )


def closing_guess(reviewer: Member) -> Guess | None:
    """For a reviewer who has given their last rating."""
    with changing(reviewer.study_id) as study:
        if study.state == Study.State.OPEN and Protocol.stored(study.protocol).guess.when == "end":
            draw_sample(study, reviewer)
        return next_guess(reviewer)


def draw_sample(study: Study, reviewer: Member) -> int:
    """Bring the reviewer's guesses up to the protocol's number, and return how many were added.

    Each is of a different case, since two answers side by side are easier to place. The caller
    holds the study's lock.
    """
    asked = reviewer.guesses.count()
    wanted = Protocol.stored(study.protocol).guess.answers - asked
    if wanted <= 0 or not _may_ask_now(study):
        return 0
    rated = _to_sample(study).filter(reviewer=reviewer)
    place = study.members.filter(pk__lt=reviewer.pk).count()
    chance = stream(study.seed, "guess sample", place, asked)
    by_case: dict[int, list[Assignment]] = {}
    for assignment in rated.select_related("item").order_by("position"):
        by_case.setdefault(assignment.study_item.case_id, []).append(assignment)
    sample = chance.sample(list(by_case.values()), min(wanted, len(by_case)))
    for assignments in sample:
        _ask(chance.choice(assignments), chance)
    return len(sample)


def maybe_ask_now(study: Study, assignment: Assignment) -> None:
    """For protocols that ask along the way. Repeats and third opinions draw one as often."""
    if assignment.purpose == Assignment.Purpose.UNBLINDED:
        return
    settings = Protocol.stored(study.protocol).guess
    if settings.when == "along" and (item := assignment.item) and _may_ask_now(study):
        turn = (item.plan.number, item.number, assignment.slot, assignment.position)
        chance = stream(study.seed, "guess", *turn)
        if chance.random() < settings.share:
            _ask(assignment, chance)


def call_for_guesses(actor: Member) -> int:
    """Ask every reviewer now, and return how many guesses that adds."""
    access.require(actor, access.coordinates, actor.study)
    with changing(actor.study_id, Study.State.OPEN) as study:
        if not is_asked(study):
            raise Refusal("This study has no blind guess.")
        if is_collecting_answers(study):
            raise Refusal("Answers are being collected. Ask for guesses when they are in.")
        added = sum(draw_sample(study, member) for member in study.members.filter(reviews=True))
        record(study, actor, "guesses.called", guesses=added)
    return added


def submit_guess(guess: Guess, response: Response) -> None:
    """`option` is a place among the guess options, from 1, or `DONT_KNOW`. The first stands."""
    with changing(guess.reviewer.study_id, Study.State.OPEN) as study:
        options = key.disclose_guess_options(guess.reviewer)
        offered = {str(n): option for n, option in enumerate(options, 1)} | {DONT_KNOW: ""}
        option = offered.get("".join(response.get("option", ())[:1]))
        confidence = "".join(response.get("confidence", ()))
        problems, cue = {}, ""
        if option is None:
            problems["option"] = N_("Choose who you think wrote the answer, or “I don’t know”.")
        elif option and confidence not in Guess.Confidence.values:
            problems["confidence"] = N_("Choose how sure you are.")
        try:
            cue = read_text(response.get("cue", ()))
        except Refusal as problem:
            problems["cue"] = str(problem)
        if problems:
            raise InvalidResponse(problems)
        if Guess.objects.filter(pk=guess.pk, made_at=None).update(
            made_at=timezone.now(), option=option, confidence=confidence if option else "", cue=cue
        ):
            record(study, guess.reviewer, "guess.made", guess=guess.pk)


def _ask(assignment: Assignment, chance: Random) -> None:
    shown: list[BlindedText] = [text for text in (assignment.text_1, assignment.text_2) if text]
    text = chance.choice(shown)
    Guess.objects.get_or_create(
        reviewer_id=assignment.reviewer_id, answer_id=text.answer_id, defaults={"text": text}
    )
