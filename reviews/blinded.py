"""All that a reviewer's page is given: no system, original text, purpose, case id or answer id."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Min
from django.utils import timezone

from annotate.errors import NotFound
from cases import key
from cases.models import BlindedText, Case, CaseImage, Member, Study
from cases.normalise import render
from cases.protocol import CasesProtocol
from reviews.forms.definition import FormDefinition
from reviews.models import Assignment, Guess
from reviews.protocol import Protocol
from reviews.queue import released, to_do


@dataclass(frozen=True)
class StudyCard:
    slug: str
    title: str
    simulated: bool


@dataclass(frozen=True)
class BlindedCase:
    html: str
    images: list[int]  # 1, 2, ...: each is fetched through the page's own token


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


@dataclass(frozen=True)
class BlindedGuess:
    token: str
    study: StudyCard
    case: BlindedCase
    answer: BlindedAnswer
    options: list[str]
    left: int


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
    texts = [text for text in (assignment.text_1, assignment.text_2) if text]
    return BlindedItem(
        assignment.token,
        study_card(study),
        render(CasesProtocol(**study.protocol).study.instructions),
        _case(assignment.item.case),
        [_answer(text, form) for text in (texts[::-1] if assignment.swapped else texts)],
        form,
    )


def blinded_guess(guess: Guess) -> BlindedGuess:
    study = guess.reviewer.study
    return BlindedGuess(
        guess.token,
        study_card(study),
        _case(guess.answer.case),
        _answer(guess.text, Protocol(**study.protocol).form),
        key.disclose_guess_options(guess.reviewer),
        guess.reviewer.guesses.filter(made_at=None).count(),
    )


def case_image(work: Assignment | Guess, number: int) -> CaseImage:
    case = work.item.case if isinstance(work, Assignment) else work.answer.case
    image = case.images.filter(number=number).first()
    if image is None or work.reviewer.study.state != Study.State.OPEN:
        raise NotFound
    return image


def own_progress(reviewer: Member) -> OwnProgress:
    # Not the next item's deadline, which would mark a third opinion from an earlier batch.
    firsts = released(reviewer.assignments.filter(purpose=Assignment.Purpose.FIRST))
    return OwnProgress(
        reviewer.assignments.filter(state=Assignment.State.SUBMITTED).count(),
        to_do(reviewer).count(),
        reviewer.guesses.filter(made_at=None).count(),
        firsts.filter(item__batch__deadline__gte=timezone.localdate()).aggregate(
            soonest=Min("item__batch__deadline")
        )["soonest"],
    )


def study_card(study: Study) -> StudyCard:
    return StudyCard(study.slug, study.title, study.simulated)


def _case(case: Case) -> BlindedCase:
    numbers = case.images.order_by("number").values_list("number", flat=True)
    return BlindedCase(render(case.question), list(numbers))


def _answer(text: BlindedText, form: FormDefinition) -> BlindedAnswer:
    reasoning = render(text.markdown("reasoning")) if form.show_reasoning else None
    return BlindedAnswer(render(text.markdown("final")), reasoning)
