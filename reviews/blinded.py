"""All that a reviewer's page is given: no system, original text, purpose, case id or answer id."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Min
from django.utils import timezone
from django.utils.text import Truncator

from annotate.errors import NotFound
from cases import key
from cases.models import Case, CaseImage, Member, Study
from cases.normalise import render
from reviews.forms.definition import FormDefinition
from reviews.models import Assignment, Guess, Notice
from reviews.models.assignments import AssignmentQuerySet
from reviews.protocol import Protocol

_STAGES = {"practice": "Practice", "test": "Qualification test"}


@dataclass(frozen=True)
class StudyCard:
    slug: str
    title: str
    simulated: bool


@dataclass(frozen=True)
class BlindedCase:
    html: str
    images: list[int]  # 1, 2, ...: each is fetched through the page's own token
    reference_html: str = ""


@dataclass(frozen=True)
class BlindedAnswer:
    html: str
    reasoning_html: str | None  # None on every answer or on none, as the form says


@dataclass(frozen=True)
class BlindedItem:
    token: str
    study: StudyCard
    instructions_html: str
    case: BlindedCase
    answers: list[BlindedAnswer]  # from left to right
    form: FormDefinition
    stage: str  # "Practice" or "Qualification test". A check item has none, like any other.
    minutes_allowed: int | None


@dataclass(frozen=True)
class BlindedGuess:
    token: str
    study: StudyCard
    case: BlindedCase
    answer: BlindedAnswer
    options: list[str]
    left: int


@dataclass(frozen=True)
class BlindedNotice:
    study: StudyCard
    title: str
    lines: list[str]
    html: str
    practice: BlindedItem | None


@dataclass(frozen=True)
class PastReview:
    token: str
    number: int
    at: datetime
    case: str  # its first words
    asked: list[str]  # what has become of their objections


@dataclass(frozen=True)
class OwnProgress:
    done: int
    left: int
    guesses_left: int
    deadline: date | None

    @property
    def total(self) -> int:
        return self.done + self.left


def blinded_item(assignment: Assignment) -> BlindedItem:
    study, form = assignment.reviewer.study, assignment.shown_form
    protocol, stage = Protocol(**study.protocol), ""
    if item := assignment.item:
        case = _case(item.case, item.reference)
        parts = [text.parts for text in (assignment.text_1, assignment.text_2) if text]
    else:
        attempt = assignment.attempt
        reference = attempt.exercise["reference"] if form.show_reference else ""
        case = BlindedCase(render(attempt.exercise["question"]), [], render(reference))
        parts, stage = attempt.parts, _STAGES.get(attempt.use, "")
    return BlindedItem(
        assignment.token,
        study_card(study),
        render(protocol.study.instructions),
        case,
        [_answer(own, form) for own in (parts[::-1] if assignment.swapped else parts)],
        form,
        stage,
        protocol.breaks.item_minutes,
    )


def blinded_notice(notice: Notice) -> BlindedNotice:
    return BlindedNotice(
        study_card(notice.member.study),
        notice.title,
        notice.lines,
        render(notice.markdown),
        blinded_item(notice.practice) if notice.practice else None,
    )


def blinded_guess(guess: Guess) -> BlindedGuess:
    study = guess.reviewer.study
    return BlindedGuess(
        guess.token,
        study_card(study),
        _case(guess.answer.case),
        _answer(guess.text.parts, Protocol(**study.protocol).form),
        key.disclose_guess_options(guess.reviewer),
        guess.reviewer.guesses.filter(made_at=None).count(),
    )


def case_image(work: Assignment | Guess, number: int) -> CaseImage:
    holder = work.item if isinstance(work, Assignment) else work.answer
    image = holder.case.images.filter(number=number).first() if holder else None
    if image is None or work.reviewer.study.state != Study.State.OPEN:
        raise NotFound
    return image


def _own_work(reviewer: Member) -> AssignmentQuerySet:
    """With check items, which would show by their absence, and without open training."""
    return reviewer.assignments.exclude(attempt__use__in=_STAGES)


def own_progress(reviewer: Member) -> OwnProgress:
    # Not the next item's deadline, which would mark a third opinion from an earlier batch.
    firsts = reviewer.assignments.firsts().released()
    return OwnProgress(
        _own_work(reviewer).counted().count(),
        _own_work(reviewer).to_do().count(),
        reviewer.guesses.filter(made_at=None).count(),
        firsts.filter(item__plan__batch__deadline__gte=timezone.localdate()).aggregate(
            soonest=Min("item__plan__batch__deadline")
        )["soonest"],
    )


def past_reviews(reviewer: Member) -> list[PastReview]:
    """Newest first, and without their ratings, or a repeat could be looked up."""
    done = _own_work(reviewer).counted().order_by("turn").select_related("item__case", "attempt")
    return [
        PastReview(
            assignment.token,
            number,
            assignment.submitted_at,
            Truncator(
                assignment.item.case.question
                if assignment.item
                else assignment.attempt.exercise["question"]
            ).chars(120),
            [objection.status for objection in assignment.objections.all()],
        )
        for number, assignment in enumerate(done.prefetch_related("objections"), 1)
        if assignment.submitted_at
    ][::-1]


def study_card(study: Study) -> StudyCard:
    return StudyCard(study.slug, study.title, study.simulated)


def _case(case: Case, reference: str = "") -> BlindedCase:
    numbers = case.images.order_by("number").values_list("number", flat=True)
    return BlindedCase(render(case.question), list(numbers), render(reference))


def _answer(parts: list[dict[str, str]], form: FormDefinition) -> BlindedAnswer:
    def html(kind: str) -> str:
        return render("\n\n".join(part["markdown"] for part in parts if part["kind"] == kind))

    return BlindedAnswer(html("final"), html("reasoning") if form.show_reasoning else None)
