"""Reading disputed items and objections in an open study, so that a bad question is found early.

An item comes with no case id, batch, reviewer or code, which could help to find it in an export.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from django.db.models import Q, QuerySet

from adjudication.disputes.counted import released_items
from adjudication.disputes.second_stage import MarkShown, reviews_heard
from adjudication.disputes.settling import opinions_on
from adjudication.models import Dispute
from annotate.audit.trail import trail_of
from annotate.errors import NotFound, Refusal, or_not_found
from cases import access
from cases.importing.splits import HIDDEN
from cases.membership.members import IMPORTED
from cases.models import Answer, CaseImage, Member, Study
from cases.studies.changes import changing, record
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import Comparison
from reviews.forms.marks import plain_text
from reviews.models import Item, Objection
from reviews.panel.unblinded_reviewer import DISPUTE_READ
from reviews.showing.blinded import BlindedCase, BlindedPart, answer_parts, blinded_case

_CODES_SEEN = "study.unlocked", "key.interim_look"
Read = TypeVar("Read", Dispute, Objection)


@dataclass(frozen=True)
class DisputedItem:
    form: FormDefinition
    case: BlindedCase
    answers: list[list[BlindedPart]]  # A and B, as in the reviews
    reviews: Comparison
    marks: list[MarkShown]
    reason: str  # the third expert's


@dataclass(frozen=True)
class ObjectedItem:
    about: str
    about_in_words: str
    reason: str
    outcome: str  # blank while it waits
    ruling: str
    form: FormDefinition
    case: BlindedCase | None = None
    answers: Sequence[list[BlindedPart]] = ()  # as the objector had them
    exercise: str = ""  # a check item's question, in place of those


def reads_disputes(member: Member) -> bool:
    return member.coordinates and not member.reviews


def readable_disputes(actor: Member) -> QuerySet[Dispute]:
    """The oldest first."""
    items = _readable(actor, released_items(actor.study))
    return Dispute.objects.filter(item__in=items).order_by("pk")


def objections_in(study: Study) -> QuerySet[Objection]:
    return Objection.objects.filter(assignment__reviewer__study=study).order_by("pk")


def readable_objections(actor: Member) -> QuerySet[Objection]:
    """Also those with a ruling, which may ask the coordinator for an amendment."""
    items = _readable(actor, Item.objects.filter(plan__batch__study=actor.study))
    return objections_in(actor.study).filter(
        Q(assignment__item__in=items) | Q(assignment__item=None)
    )


def _readable(actor: Member, items: QuerySet[Item]) -> QuerySet[Item]:
    """None is of a hidden case, or of an answer that has been called back."""
    access.require(actor, reads_disputes, study := actor.study)
    if study.members.filter(name__iexact=actor.name + IMPORTED).exists():
        raise Refusal("Ratings were imported under your name, so you count as a reviewer here.")
    if study.state != Study.State.OPEN:
        raise Refusal("Disputed items and objections can be read only while the study is open.")
    if trail_of(study.pk).filter(action__in=_CODES_SEEN).exists():
        raise Refusal(
            "Results by code have been shown in this study, so an item’s ratings could tell whose "
            "answers it has. Its cases can be read after unblinding."
        )
    answers = Answer.objects.filter(case__study=study)
    unfit = answers.exclude(state=Answer.State.READY, recalled=False)
    items = items.exclude(case__split=HIDDEN)
    return items.exclude(answer_1__in=unfit).exclude(answer_2__in=unfit)


def read_dispute(actor: Member, turn: int) -> DisputedItem:
    """`turn` counts from 1 among the readable ones."""
    item = _noted(actor, readable_disputes, turn).item
    if (opinions := opinions_on(item)) is None:
        raise Refusal("This item is waiting for a new review. Read it once that has come.")
    form, swapped = opinions.form, opinions.counted[0].swapped
    answers = _answers_of(item, form, swapped)
    shown = "\n".join("".join(plain_text(part.html) for part in parts) for parts in answers)
    reviews, marks = reviews_heard(opinions, "Third opinion", swapped=swapped)
    decision = opinions.counted[-1].decisions.order_by("pk").last()
    return DisputedItem(
        form,
        blinded_case(item.case, form, item.reference),
        answers,
        reviews,
        [mark for mark in marks if mark.quote in shown],
        decision.reason if decision else "",
    )


def read_objection(actor: Member, turn: int) -> ObjectedItem:
    """A correction comes without its ratings."""
    objection = _noted(actor, readable_objections, turn)
    assignment = objection.assignment
    form, item = assignment.shown_form, assignment.item
    said = ObjectedItem(
        objection.about,
        objection.get_about_display(),
        objection.reason,
        objection.get_outcome_display(),
        objection.ruling,
        form,
    )
    if item is None:
        return replace(said, exercise=assignment.attempt.exercise["question"])
    case = blinded_case(item.case, form, item.reference)
    return replace(said, case=case, answers=_answers_of(item, form, assignment.swapped))


def _answers_of(item: Item, form: FormDefinition, swapped: bool) -> list[list[BlindedPart]]:
    """As they are released now: an earlier text may have been changed as it named its source."""
    texts = [
        each.released for each in (item.answer_1, item.answer_2) if each and not form.case_alone
    ]
    return [answer_parts(text.parts, form) for text in texts if text][:: -1 if swapped else 1]


def disputed_image(actor: Member, turn: int, number: int) -> CaseImage:
    return _image(_noted(actor, readable_disputes, turn).item, number)


def objected_image(actor: Member, turn: int, number: int) -> CaseImage:
    return _image(_noted(actor, readable_objections, turn).assignment.item, number)


def _image(item: Item | None, number: int) -> CaseImage:
    return or_not_found(item.case.images.filter(number=number).first() if item else None)


def _noted(actor: Member, readable: Callable[[Member], QuerySet[Read]], turn: int) -> Read:
    """Under the study's lock, so that nobody can read one and join the panel at the same time."""
    with changing(actor.study_id) as study:
        actor.refresh_from_db()
        among = readable(actor)
        if not 0 < turn <= among.count():
            raise NotFound
        found = among[turn - 1]
        item = found.item_id if isinstance(found, Dispute) else found.assignment.item_id
        record(study, actor, DISPUTE_READ, item=item)
    return found
