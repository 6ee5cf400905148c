"""All that a reviewer's page is given: no system, original text, purpose, case id or answer id."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, cast

from django.db.models import QuerySet
from django.utils.html import linebreaks
from django.utils.translation import gettext

from annotate.db.prepared import Prepared
from annotate.errors import NotFound
from cases.lineage.showing import note_shown
from cases.material.parts import Kind, Part, steps_of
from cases.models import Answer, BlindedText, Case, CaseImage, Member, Study
from cases.normalise.rendering import cleaned, render
from cases.studies.changes import record
from reviews.forms.definition import FormDefinition
from reviews.forms.marks import plain_text
from reviews.forms.wording import Wording
from reviews.guessing.guess_options import KIND_OPTIONS
from reviews.models import Assignment, Guess, Notice
from reviews.protocol.case_needs import named_fields
from reviews.protocol.document import Protocol
from reviews.protocol.language import study_text, wording_of

_SHORT_CASE = 280  # characters, which fit above the answers on a phone

StoredParts = Iterable[Mapping[str, str]]

# A case comes back in many items, and the instructions in all.
_render = lru_cache(maxsize=256)(render)


@dataclass(frozen=True)
class StudyCard:
    slug: str
    title: str
    simulated: bool


@dataclass(frozen=True)
class BlindedPart:
    kind: str
    label: str
    status: str
    html: str
    step: int | None = None  # its number, where the form asks about each step


@dataclass(frozen=True)
class BlindedCase:
    html: str
    parts: list[BlindedPart]  # facts and earlier turns
    images: list[int]  # 1, 2, ...: each is fetched through the page's own token
    guideline_html: str = ""
    reference_html: str = ""

    @property
    def is_long(self) -> bool:
        return bool(self.parts or self.images or len(self.html + self.reference_html) > _SHORT_CASE)


@dataclass(frozen=True)
class BlindedItem:
    token: str
    study: StudyCard
    instructions_html: str
    case: BlindedCase
    answers: list[list[BlindedPart]]  # from left to right
    form: FormDefinition
    wording: Wording
    stage: str  # "practice" or "test". A check item has none, like any other.
    minutes_allowed: int | None
    least_seconds: int


@dataclass(frozen=True)
class BlindedGuess:
    token: str
    study: StudyCard
    case: BlindedCase
    answer: list[BlindedPart]
    options: list[str]
    line_up: list[list[BlindedPart]]  # if the options are answers: each one's text
    left: int


@dataclass(frozen=True)
class BlindedNotice:
    study: StudyCard
    title: str
    lines: list[str]
    html: str
    practice: BlindedItem | None


def blinded_item(assignment: Assignment, viewer: Member | None = None) -> BlindedItem:
    """`viewer` is whoever sees it, if that is not its reviewer."""
    study, form = assignment.reviewer.study, assignment.shown_form
    protocol = Protocol.stored(study.protocol)
    if item := assignment.item:
        note_shown(viewer or assignment.reviewer, item.case)
        case = blinded_case(item.case, form, item.reference)
    else:
        exercise = assignment.attempt.exercise
        reference = _render(exercise["reference"]) if form.show_reference else ""
        case = BlindedCase(
            _render(exercise["question"]), [], [], _render(exercise["guideline"]), reference
        )
    return BlindedItem(
        assignment.token,
        study_card(study),
        _render(study_text(protocol, protocol.study.instructions)),
        case,
        _answers_shown(assignment),
        form,
        wording_of(form),
        "" if assignment.is_ordinary else assignment.attempt.use,
        protocol.breaks.item_minutes,
        protocol.breaks.least_seconds,
    )


def plain_answers(assignment: Assignment) -> dict[str, str]:
    """By side: the text that marks' offsets count in."""
    return {
        side: "".join(plain_text(part.html) for part in parts)
        for side, parts in zip("ab", _answers_shown(assignment), strict=False)
    }


def blinded_notice(notice: Notice) -> BlindedNotice:
    study = notice.member.study
    return BlindedNotice(
        study_card(study),
        gettext(notice.title),
        [gettext(line) % values for line, values in notice.lines],
        _render(study_text(Protocol.stored(study.protocol), notice.markdown)),
        blinded_item(notice.practice) if notice.practice else None,
    )


def blinded_guess(guess: Guess) -> BlindedGuess:
    study = guess.reviewer.study
    form = Protocol.stored(study.protocol).form
    others = Answer.objects.select_related("case", "released").in_bulk(guess.line_up)
    note_shown(guess.reviewer, guess.answer.case, *(other.case for other in others.values()))
    if guess.by == Guess.By.LINE_UP:
        options = [gettext("Answer %(number)s") % {"number": place} for place in guess.choices]
    else:
        record(study, guess.reviewer, "key.guess_options_shown")
        by_kind = guess.by == Guess.By.KIND
        options = [gettext(KIND_OPTIONS[each]) if by_kind else each for each in guess.options]
    return BlindedGuess(
        guess.token,
        study_card(study),
        blinded_case(guess.answer.case, form),
        answer_parts(guess.text.parts, form),
        options,
        [answer_parts(text.parts, form) for pk in guess.line_up if (text := others[pk].released)],
        guess.reviewer.guesses.filter(made_at=None).count(),
    )


def case_image(work: Assignment | Guess, number: int, viewer: Member | None = None) -> CaseImage:
    holder = work.item if isinstance(work, Assignment) else work.answer
    image = holder.case.images.filter(number=number).first() if holder else None
    if image is None or work.reviewer.study.state != Study.State.OPEN:
        raise NotFound
    note_shown(viewer or work.reviewer, image.case)
    return image


def study_card(study: Study) -> StudyCard:
    title = study_text(Protocol.stored(study.protocol), study.title)
    return StudyCard(study.slug, title, study.simulated)


def answer_parts(stored: StoredParts, form: FormDefinition) -> list[BlindedPart]:
    """Every answer has a place for reasoning or none has, as the form says."""
    parts = _parts(part for part in stored if form.show_reasoning or part["kind"] != "reasoning")
    if form.show_reasoning and not any(part.kind == "reasoning" for part in parts):
        parts.insert(-1, BlindedPart("reasoning", "", "", ""))
    joined: list[BlindedPart] = []
    for part in parts:  # A turn that hidden reasoning had cut in two would show that it was there.
        speech = BlindedPart("clinician", part.label, part.status, "")
        follows_speech = joined and replace(joined[-1], html="") == speech
        if follows_speech and part.kind in ("clinician", "final"):
            part = replace(part, html=joined.pop().html + part.html)
        joined.append(part)
    return _with_steps(joined) if form.needs_steps else joined


def _with_steps(parts: list[BlindedPart]) -> list[BlindedPart]:
    kinds = [Part(cast(Kind, part.kind), "") for part in parts]
    numbers = {id(step): number for number, step in enumerate(steps_of(kinds), 1)}
    return [
        replace(part, step=numbers.get(id(kind))) for part, kind in zip(parts, kinds, strict=True)
    ]


def _answers_shown(assignment: Assignment) -> list[list[BlindedPart]]:
    if assignment.shown_form.case_alone:
        return []
    if assignment.item_id:
        texts = filter(None, (assignment.text_1_id, assignment.text_2_id))
        stored = [parts for text in texts for parts in _stored_parts.all(text)]
    else:
        stored = assignment.attempt.parts
    answers = [answer_parts(parts, assignment.shown_form) for parts in stored]
    return answers[::-1] if assignment.swapped else answers


@Prepared
def _stored_parts(text: int) -> QuerySet[BlindedText, Any]:
    return BlindedText.objects.filter(pk=text).values_list("parts", flat=True)


@Prepared
def _image_numbers(case: Case) -> QuerySet[CaseImage, int]:
    return case.images.order_by("number").values_list("number", flat=True)


def blinded_case(case: Case, form: FormDefinition, reference: str = "") -> BlindedCase:
    images = _image_numbers.all(case)
    guideline, wording = _render(case.guideline), wording_of(form)
    fields = [
        BlindedPart("fact", wording.theirs(name), "", linebreaks(value, autoescape=True))
        for name, value in named_fields(case.fields, form.case_fields).items()
    ]
    return BlindedCase(
        _render(case.question), _parts(case.parts) + fields, images, guideline, _render(reference)
    )


def _parts(stored: StoredParts) -> list[BlindedPart]:
    return [
        BlindedPart(part["kind"], part["label"], part["status"], html_of(part)) for part in stored
    ]


def html_of(part: Mapping[str, str]) -> str:
    """Only a blinded text is stored with its HTML."""
    return cleaned(part["html"]) if "html" in part else _render(part["markdown"])
