"""Mending a slip in one's latest review, without an adjudicator."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared
from annotate.errors import Refusal
from cases.models import Member, Study
from reviews.forms.responses import Response
from reviews.forms.wording import N_
from reviews.models import THIRD_SLOT, Assignment
from reviews.objections.raising import may_correct
from reviews.panel.profiles import profile_of
from reviews.recording.revisions import add_revision, latest_content, read_content
from reviews.reviewing.drafts import as_draft
from reviews.staffing.fatigue import LATEST_FIRST
from reviews.training.attempts import mark

UNDO_TIME = timedelta(minutes=5)
TOO_LATE = N_("It is too late to undo this review. A correction now needs a reason.")


def on_offer(reviewer: Member) -> Assignment | None:
    """Whatever others have done since: the offer's going would tell of a dispute."""
    last = _recent.first(reviewer, timezone.now() - UNDO_TIME)
    return last if last and may_correct(last) else None


@Prepared
def _recent(reviewer: Member, since: datetime) -> QuerySet[Assignment]:
    recent = reviewer.assignments.filter(submitted_at__gt=since)
    return recent.select_related("item__case").order_by(*LATEST_FIRST)


def may_undo(assignment: Assignment) -> bool:
    if on_offer(assignment.reviewer) != assignment:
        return False
    if assignment.objections.filter(about="correction").exists():
        return False
    if assignment.item is None or assignment.slot in (None, THIRD_SLOT):
        return True
    return not assignment.item.assignments.filter(slot=THIRD_SLOT).exclude(opened_at=None).exists()


def store_undo(study: Study, assignment: Assignment, response: Response) -> bool:
    """False if nothing differs. The caller holds the study's lock."""
    profile_of(assignment.reviewer)
    assignment.read_progress()
    content = read_content(assignment, response)
    if assignment.submitted_at and content == latest_content(assignment):
        return False
    if not may_undo(assignment):
        raise Refusal(TOO_LATE)
    add_revision(study, assignment, content, "review.undone")
    if assignment.item_id is None:
        mark(assignment, content.ratings)
    assignment.change(draft=as_draft(assignment.shown_form, response))
    return True
