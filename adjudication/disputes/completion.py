"""Completing a review: store it, compare it, and open or settle a dispute, in one transaction."""

from django.db.models import QuerySet

from adjudication.disputes.rules import escalating
from adjudication.disputes.settling import reconsider, reconsider_after
from annotate.db.prepared import Prepared
from cases.models import Study
from cases.studies.changes import changing
from reviews.forms.responses import Response
from reviews.models import Assignment, Profile
from reviews.panel.profiles import profile_of
from reviews.queue.next_step import next_step, own_step
from reviews.queue.steps import Step
from reviews.recording.revisions import latest_content
from reviews.reviewing.submission import Outcome, store_review
from reviews.reviewing.undo import store_undo
from reviews.staffing.slots import wake_look


def complete_review(assignment: Assignment, response: Response) -> Outcome:
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        return _complete(study, profile_of(assignment.reviewer), assignment, response)


def complete_and_go_on(assignment: Assignment, response: Response) -> tuple[Outcome, Step]:
    """The next step is opened in the same transaction, so the reviewer waits for the disk once."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        profile = profile_of(assignment.reviewer)
        outcome = _complete(study, profile, assignment, response)
        step = own_step(study, profile)
    return outcome, step or next_step(assignment.reviewer)


def _complete(
    study: Study, profile: Profile, assignment: Assignment, response: Response
) -> Outcome:
    outcome = store_review(study, profile, assignment, response)
    if outcome is Outcome.STORED and assignment.slot:
        reconsider(study, assignment.study_item)
        if study.protocol.get("design") and _was_their_last_of_its_batch(assignment):
            wake_look(study)
    elif outcome in (Outcome.STORED, Outcome.NOT_COUNTED) and _flags_harm(assignment):
        reconsider_after(study, assignment)
    return outcome


def _was_their_last_of_its_batch(assignment: Assignment) -> bool:
    """The review that completes a look is one of these."""
    plan = assignment.study_item.plan_id
    return not _left_in_batch.exists(assignment.reviewer_id, assignment.purpose, plan)


@Prepared
def _left_in_batch(reviewer: int, purpose: str, plan: int) -> QuerySet[Assignment]:
    own = Assignment.objects.to_do().filter(reviewer=reviewer, purpose=purpose)
    return own.filter(item__plan__batch__plans=plan)


def _flags_harm(assignment: Assignment) -> bool:
    form = assignment.shown_form
    if assignment.item_id is None or not any(q.escalate_from for q in form.questions):
        return False
    return bool(escalating(form, latest_content(assignment).ratings))


def undo_review(assignment: Assignment, response: Response) -> None:
    """Store the response as the review's next revision, and work out the item's verdicts again."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        if store_undo(study, assignment, response):
            reconsider_after(study, assignment)
