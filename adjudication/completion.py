"""Completing a review: store it, compare it, and open or settle a dispute, in one transaction."""

from dataclasses import asdict

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from adjudication.models import Dispute, Verdict
from adjudication.rules import grounds_for_dispute, settle
from cases.changes import changing, record
from cases.models import Study
from reviews.forms.definition import FormDefinition
from reviews.forms.responses import Response
from reviews.models import FIRST_SLOTS, THIRD_SLOT, Assignment, Item
from reviews.submission import Outcome, ratings_of, store_review
from reviews.vacancies import fill_slot, live


def complete_review(assignment: Assignment, response: Response) -> Outcome:
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        outcome = store_review(study, assignment, response)
        if outcome is Outcome.STORED and assignment.purpose != Assignment.Purpose.REPEAT:
            _compare(study, assignment.item, assignment.shown_form)
    return outcome


def unstaffed_disputes() -> QuerySet[Dispute]:
    third = live(Assignment.objects.filter(item=OuterRef("item"), slot=THIRD_SLOT))
    return Dispute.objects.filter(
        ~Exists(third), settled_at=None, item__batch__study__state=Study.State.OPEN
    )


def staff_disputes() -> None:
    """Try again where there was no third expert: one may have joined since."""
    for dispute in unstaffed_disputes().select_related("item__batch"):
        with changing(dispute.item.batch.study_id) as study:
            if study.state == Study.State.OPEN:
                fill_slot(study, dispute.item, THIRD_SLOT)


def _compare(study: Study, item: Item, form: FormDefinition) -> None:
    submitted = item.assignments.filter(state=Assignment.State.SUBMITTED).exclude(slot=None)
    by_slot = dict(submitted.values_list("slot", "pk"))
    if not by_slot.keys() >= set(FIRST_SLOTS):
        return
    ratings = ratings_of(submitted)
    firsts = [ratings[by_slot[slot]] for slot in FIRST_SLOTS]
    third = ratings[by_slot[THIRD_SLOT]] if THIRD_SLOT in by_slot else None
    if third is None and (grounds := grounds_for_dispute(form, firsts)):
        dispute = Dispute.objects.create(item=item, **asdict(grounds))
        record(study, None, "dispute.opened", dispute=dispute.pk)
        fill_slot(study, item, THIRD_SLOT)
        return
    Verdict.objects.bulk_create(
        Verdict(item=item, **asdict(ruling)) for ruling in settle(form, firsts, third)
    )
    if third is not None:
        Dispute.objects.filter(item=item).update(settled_at=timezone.now())
    record(study, None, "item.settled", item=item.pk)
