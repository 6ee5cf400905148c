"""Completing a review: store it, compare it, and open or settle a dispute, in one transaction."""

from adjudication.settling import reconsider
from cases.changes import changing
from cases.models import Study
from reviews.forms.responses import Response
from reviews.models import Assignment, Item, Profile
from reviews.panel.profiles import profile_of
from reviews.queue.next_step import next_step, own_step
from reviews.queue.steps import Step
from reviews.submission import Outcome, store_review
from reviews.undo import store_undo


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
    return outcome


def undo_review(assignment: Assignment, response: Response) -> None:
    """Store the response as the review's next revision, and work out the item's verdicts again."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        if store_undo(study, assignment, response) and assignment.slot:
            item = Item.objects.get(pk=assignment.study_item.pk)
            if not item.voided:
                reconsider(study, item)
