"""The blind guess: who does the reviewer think wrote an answer that they have already rated?"""

from functools import cached_property
from itertools import accumulate
from random import Random

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.db.prepared import Prepared
from annotate.errors import Refusal, or_not_found
from cases import access, key
from cases.models import BlindedText, Member, Study
from cases.studies.chance import stream
from cases.studies.changes import changing, record
from reviews.forms.responses import InvalidResponse, Response, read_text
from reviews.forms.wording import N_
from reviews.guessing.guess_options import names_a_system, offer_in
from reviews.guessing.line_ups import LineUps, RatedItems
from reviews.models import Assignment, Guess, Profile
from reviews.models.assignments import new_token
from reviews.protocol.document import Protocol
from reviews.staffing.collections import is_collecting_answers

DONT_KNOW = "unknown"
_READ_EXACTLY = 500  # rated cases; beyond these, if any guess is owed, a line-up is assumed


@Prepared
def guesses_left(reviewer: Member) -> QuerySet[Guess]:
    return reviewer.guesses.filter(made_at=None).order_by("pk")


def next_guess(reviewer: Member) -> Guess | None:
    """The caller holds the study's lock."""
    while (guess := guesses_left.first(reviewer)) and not _renew(guess):
        pass
    return guess


def guess_for(user: User, token: str) -> Guess:
    own = Guess.objects.filter(reviewer__in=access.memberships(user))
    return or_not_found(own.filter(token=token).first())


def make_ready(guess: Guess) -> bool:
    """Call it before showing a guess. False if that is no longer wanted."""
    with changing(guess.reviewer.study_id) as study:
        unmade = Guess.objects.filter(pk=guess.pk, made_at=None)
        if study.state != Study.State.OPEN or not unmade.exists():
            return False
        guess.refresh_from_db()
        return _renew(guess)


def _renew(guess: Guess) -> bool:
    """Whether it stands. Otherwise it is drawn again at another address, or else dropped."""
    study = guess.reviewer.study
    asking = _Asking(study, guess.reviewer)
    if guess.by == Guess.By.LINE_UP:
        stands = asking.line_ups.still_holds(guess.line_up)
    else:
        stands = guess.by == Guess.By.KIND or not names_a_system(
            guess.options, key.sealed_systems(study)
        )
    if stands:
        return True
    guess.token = new_token()  # Or a page that is still open would choose among the new ones.
    if not asking.ask(guess, stream(study.seed, "guess again", guess.answer_id, guess.reviewer_id)):
        guess.delete()
    return False


def is_asked(study: Study) -> bool:
    return Protocol.stored(study.protocol).guess.when != "never" and offer_in(study).sources > 1


def _may_ask_now(study: Study) -> bool:
    """Answers on their way in bring more to rate, and another source."""
    return is_asked(study) and not is_collecting_answers(study)


def owed(study: Study) -> dict[int, int]:
    """How many guesses a draw would add now, by reviewer."""
    settings = Protocol.stored(study.protocol).guess
    if settings.when != "end" or not is_asked(study):
        return {}
    asked = dict(
        Guess.objects.filter(reviewer__study=study).values_list("reviewer").annotate(Count("pk"))
    )
    rated = _to_sample(study).values_list("reviewer")
    cases = dict(rated.annotate(Count("item__case", distinct=True)))
    most = {pk: max(0, min(n, settings.answers - asked.get(pk, 0))) for pk, n in cases.items()}
    to_rate = Assignment.objects.filter(reviewer__study=study).firsts().to_do()
    if offer_in(study).by != Guess.By.LINE_UP or to_rate.exists():
        return most
    waiting = sorted(pk for pk in most if most[pk])
    few = sum(read <= _READ_EXACTLY for read in accumulate(cases[pk] for pk in waiting))
    for lot in filter(None, (waiting[:few], *([pk] for pk in waiting[few:]))):
        most |= {pk: min(most[pk], n) for pk, n in _cases_with_line_ups(study, lot).items()}
        if any(most[pk] for pk in lot):
            break
    return most


def _cases_with_line_ups(study: Study, reviewers: list[int]) -> dict[int, int]:
    rated = RatedItems(study, reviewers)
    line_ups = {pk: LineUps(pk, rated) for pk in reviewers}
    cases: dict[int, set[int]] = {pk: set() for pk in reviewers}
    own = _to_sample(study).filter(reviewer__in=reviewers)
    columns = "reviewer", "item__case", "text_1__answer", "text_2__answer"
    for pk, case, *answers in own.values_list(*columns):
        if any(map(line_ups[pk].has_one_for, answers)):
            cases[pk].add(case)
    return {pk: len(found) for pk, found in cases.items()}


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
    place = study.members.filter(pk__lt=reviewer.pk).count()
    chance = stream(study.seed, "guess sample", place, asked)
    asking = _Asking(study, reviewer)
    cases = asking.by_case()
    sample = chance.sample(cases, min(wanted, len(cases)))
    for texts in sample:
        asking.ask_about(chance.choice(texts), chance)
    return len(sample)


def maybe_ask_now(study: Study, assignment: Assignment) -> None:
    """For protocols that ask along the way. Repeats and third opinions draw one as often."""
    if assignment.purpose == Assignment.Purpose.UNBLINDED:
        return
    settings = Protocol.stored(study.protocol).guess
    if settings.when == "along" and (item := assignment.item):
        turn = (item.plan.number, item.number, assignment.slot, assignment.position)
        chance = stream(study.seed, "guess", *turn)
        if chance.random() < settings.share and _may_ask_now(study):
            text = chance.choice(_texts_of(assignment))
            _Asking(study, assignment.reviewer).ask_about(text, chance)


def call_for_guesses(actor: Member) -> int:
    """Ask every reviewer now, and return how many guesses that adds."""
    with access.acting(actor, access.coordinates, actor.study, Study.State.OPEN) as study:
        if not is_asked(study):
            raise Refusal("This study has no blind guess.")
        if is_collecting_answers(study):
            raise Refusal("Answers are being collected. Ask for guesses when they are in.")
        added = sum(draw_sample(study, member) for member in study.members.filter(reviews=True))
        record(study, actor, "guesses.called", guesses=added)
    return added


def submit_guess(guess: Guess, response: Response) -> None:
    """`option` is a place among what it offers, from 1, or `DONT_KNOW`. The first stands."""
    with changing(guess.reviewer.study_id, Study.State.OPEN) as study:
        stored = or_not_found(Guess.objects.filter(pk=guess.pk).first())
        offered = {str(n): option for n, option in enumerate(stored.choices, 1)} | {DONT_KNOW: ""}
        option = offered.get("".join(response.get("option", ())[:1]))
        confidence = "".join(response.get("confidence", ()))
        problems, cue = {}, ""
        if option is None:
            problems["option"] = N_("Choose one, or “I don’t know”.")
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


def _texts_of(assignment: Assignment) -> list[BlindedText]:
    return [text for text in (assignment.text_1, assignment.text_2) if text]


class _Asking:
    """Of one reviewer, as the study now stands."""

    def __init__(self, study: Study, reviewer: Member) -> None:
        self._study, self._reviewer, self._offer = study, reviewer, offer_in(study)

    @cached_property
    def line_ups(self) -> LineUps:
        return LineUps(self._reviewer.pk, RatedItems(self._study, [self._reviewer.pk]))

    def by_case(self) -> list[list[BlindedText]]:
        """The texts that could be asked about, once for each time that they were rated."""
        rated = _to_sample(self._study).filter(reviewer=self._reviewer)
        rated = rated.select_related("item", "text_1", "text_2").order_by("position")
        cases: dict[int, list[BlindedText]] = {}
        for assignment in rated.defer("text_1__parts", "text_2__parts"):
            for text in _texts_of(assignment):
                if self._offer.options or self.line_ups.has_one_for(text.answer_id):
                    cases.setdefault(assignment.study_item.case_id, []).append(text)
        return list(cases.values())

    def ask_about(self, text: BlindedText, chance: Random) -> None:
        if not self._reviewer.guesses.filter(answer=text.answer_id).exists():
            self.ask(Guess(reviewer=self._reviewer, answer_id=text.answer_id, text=text), chance)

    def ask(self, guess: Guess, chance: Random) -> bool:
        """Store it with what it offers, unless there is nothing to choose among."""
        guess.by, guess.options = self._offer.by, self._offer.options
        guess.line_up = [] if guess.options else self.line_ups.draw(guess.answer_id, chance)
        if possible := len(guess.choices) > 1:
            guess.save()
        return possible
