"""Reading disputed items while the study is open, so that a bad question is found early.

An item comes with no case id, batch, reviewer or code, which could help to find it in an export.
"""

from dataclasses import dataclass

from django.db.models import QuerySet

from adjudication.disputes.counted import released_items
from adjudication.disputes.second_stage import MarkShown, reviews_heard
from adjudication.disputes.settling import opinions_on
from adjudication.models import Dispute
from annotate.audit.trail import trail_of
from annotate.errors import NotFound, Refusal
from cases import access
from cases.importing.splits import HIDDEN
from cases.membership.members import IMPORTED
from cases.models import Answer, CaseImage, Member, Study
from cases.studies.changes import changing, record
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import Comparison
from reviews.forms.marks import plain_text
from reviews.panel.unblinded_reviewer import DISPUTE_READ
from reviews.showing.blinded import BlindedCase, BlindedPart, answer_parts, blinded_case

_CODES_SEEN = "study.unlocked", "key.interim_look"


@dataclass(frozen=True)
class DisputedItem:
    form: FormDefinition
    case: BlindedCase
    answers: list[list[BlindedPart]]  # A and B, as in the reviews
    reviews: Comparison
    marks: list[MarkShown]
    reason: str  # the third expert's


def reads_disputes(member: Member) -> bool:
    return member.coordinates and not member.reviews


def readable_disputes(actor: Member) -> QuerySet[Dispute]:
    """The oldest first. None is of a hidden case, or of an answer that has been called back."""
    access.require(actor, reads_disputes, study := actor.study)
    if study.members.filter(name__iexact=actor.name + IMPORTED).exists():
        raise Refusal("Ratings were imported under your name, so you count as a reviewer here.")
    if study.state != Study.State.OPEN:
        raise Refusal("Disputed items can be read only while the study is open.")
    if trail_of(study.pk).filter(action__in=_CODES_SEEN).exists():
        raise Refusal(
            "Results by code have been shown in this study, so an item’s ratings could tell whose "
            "answers it has. Its cases can be read after unblinding."
        )
    answers = Answer.objects.filter(case__study=study)
    unfit = answers.exclude(state=Answer.State.READY, recalled=False)
    items = released_items(study).exclude(case__split=HIDDEN)
    items = items.exclude(answer_1__in=unfit).exclude(answer_2__in=unfit)
    return Dispute.objects.filter(item__in=items).order_by("pk")


def read_dispute(actor: Member, turn: int) -> DisputedItem:
    """`turn` counts from 1 among the readable ones."""
    dispute = _noted(actor, turn)
    item = dispute.item
    if (opinions := opinions_on(item)) is None:
        raise Refusal("This item is waiting for a new review. Read it once that has come.")
    form, swapped = opinions.form, opinions.counted[0].swapped
    # As they are released now: an earlier text may have been changed because it named its source.
    texts = [
        each.released for each in (item.answer_1, item.answer_2) if each and not form.case_alone
    ]
    answers = [answer_parts(text.parts, form) for text in texts if text][:: -1 if swapped else 1]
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


def disputed_image(actor: Member, turn: int, number: int) -> CaseImage:
    if (image := _noted(actor, turn).item.case.images.filter(number=number).first()) is None:
        raise NotFound
    return image


def _noted(actor: Member, turn: int) -> Dispute:
    """Under the study's lock, so that nobody can read one and join the panel at the same time."""
    with changing(actor.study_id) as study:
        actor.refresh_from_db()
        disputes = readable_disputes(actor)
        if not 0 < turn <= disputes.count():
            raise NotFound
        dispute = disputes[turn - 1]
        record(study, actor, DISPUTE_READ, item=dispute.item_id)
    return dispute
