"""Completing a review: store it, compare it, and open or settle a dispute, in one transaction."""

from adjudication.settling import reconsider
from cases.changes import changing
from cases.models import Study
from reviews.forms.responses import Response
from reviews.models import Assignment, Item
from reviews.submission import Outcome, store_review
from reviews.undo import store_undo


def complete_review(assignment: Assignment, response: Response) -> Outcome:
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        outcome = store_review(study, assignment, response)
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
