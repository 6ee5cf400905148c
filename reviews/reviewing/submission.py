from enum import Enum

from annotate.db.prepared import save_fields
from cases.models import Study
from reviews.assigning.opening import put_back
from reviews.forms.responses import Response
from reviews.guessing import guesses
from reviews.models import Assignment, Profile
from reviews.protocol.document import Protocol
from reviews.recording.revisions import add_revision, latest_content, read_content
from reviews.reviewing.drafts import as_draft, save_draft
from reviews.staffing.fatigue import count_active_time, has_expired, stamp_submission, time_shown
from reviews.training.attempts import mark


class Outcome(Enum):
    STORED = "stored"
    ALREADY_STORED = "already stored"  # The same again, as from a double click.
    EARLIER_STANDS = "earlier stands"
    NOT_COUNTED = "not counted"  # The assignment was withdrawn; the review is kept all the same.
    TOO_SOON = "too soon"  # These two keep what was entered as a draft.
    EXPIRED = "expired"  # or put off


def store_review(
    study: Study, profile: Profile, assignment: Assignment, response: Response
) -> Outcome:
    """Store the response once. The caller holds the study's lock, and read the profile under it."""
    caps = Protocol.stored(study.protocol).breaks
    assignment.read_progress()
    if assignment.state == Assignment.State.OPEN and has_expired(assignment, caps):
        put_back(study, assignment, caps, "expired")
    if assignment.state == Assignment.State.WAITING:
        save_draft(assignment, response)
        return Outcome.EXPIRED
    content = read_content(assignment, response)
    withdrawn = assignment.state == Assignment.State.WITHDRAWN
    if assignment.submitted_at and withdrawn:
        return Outcome.NOT_COUNTED
    if assignment.submitted_at:
        same = latest_content(assignment) == content
        return Outcome.ALREADY_STORED if same else Outcome.EARLIER_STANDS
    if not withdrawn and time_shown(assignment).total_seconds() < caps.least_seconds:
        save_draft(assignment, response)
        return Outcome.TOO_SOON

    add_revision(study, assignment, content, "review.submitted")
    count_active_time(assignment, caps, response)
    stamp_submission(assignment, caps)
    if not withdrawn:
        assignment.state = Assignment.State.SUBMITTED
        if assignment.item_id is None:
            mark(assignment, content.ratings)
        guesses.maybe_ask_now(study, assignment)
    assignment.draft = as_draft(assignment.shown_form, response)  # where an undo begins
    save_fields(assignment, *Assignment.PROGRESS, "turn", "place_in_sitting", "sitting_seconds")
    profile.last_active_at = assignment.submitted_at
    save_fields(profile, "last_active_at")
    return Outcome.NOT_COUNTED if withdrawn else Outcome.STORED
