import re
import sys
from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared, save_fields
from cases.models import Study
from cases.studies.changes import changing, require_state
from reviews.assigning.choosing import next_waiting
from reviews.assigning.opening import put_back
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.forms.marks import COLUMNS
from reviews.forms.responses import Response
from reviews.models import Assignment
from reviews.protocol.document import Protocol
from reviews.staffing.fatigue import count_active_time

_IN_TRANSIT = timedelta(seconds=10)  # Changes this close together may arrive in either order.
_JUST_BEHIND = 1e-9


def save_draft(
    assignment: Assignment, response: Response, changed: Collection[str] | None = None
) -> None:
    """With `changed`, only those fields are replaced, so two tabs never undo each other's work.

    It holds its assignment's row and nothing else, so it does not wait for the study's lock.
    """
    with transaction.atomic():
        assignment.read_progress()
        [study] = _study_now.all(assignment.reviewer.study_id)
        require_state(study, Study.State.OPEN)
        _save(study, assignment, response, changed)


@Prepared
def _study_now(study: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=study)


def hold_drafts(study: Study) -> None:
    """Wait for autosaves under way. Later ones wait for this transaction, and see what it did."""
    begun = Assignment.objects.filter(reviewer__study=study, submitted_at=None)
    list(begun.exclude(opened_at=None).select_for_update(no_key=True, of=["self"]).values("pk"))


def put_off(assignment: Assignment, response: Response) -> bool:
    """False if they have no other item to do first."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.read_progress()
        _save(study, assignment, response, None)
        protocol = Protocol.stored(study.protocol)
        if assignment.state == Assignment.State.OPEN and assignment.is_ordinary:
            put_back(study, assignment, protocol.breaks, "put_off")
        if assignment.reviewer.assignments.filter(state=Assignment.State.OPEN).exists():
            return True  # a second click
        return next_waiting(assignment.reviewer, protocol) != assignment or _let_one_by(
            assignment, protocol
        )


def _let_one_by(assignment: Assignment, protocol: Protocol) -> bool:
    """The last of its batch goes behind the first item of the next, if there is one."""
    place = assignment.position
    assignment.change(position=sys.float_info.max)
    first = next_waiting(assignment.reviewer, protocol) or assignment
    assignment.change(position=place if first == assignment else first.position + _JUST_BEHIND)
    return first != assignment


def _save(
    study: Study, assignment: Assignment, response: Response, changed: Collection[str] | None
) -> None:
    """A late one changes nothing that was submitted."""
    if assignment.submitted_at:
        return
    if assignment.state == Assignment.State.OPEN and "active" in response:
        count_active_time(assignment, Protocol.stored(study.protocol).breaks, response)
    entered = response if changed is None else _merged(assignment, response, changed)
    assignment.draft = as_draft(assignment.shown_form, entered)
    save_fields(assignment, "draft", "drafted_at", "seconds", "counted_to")


def _merged(assignment: Assignment, response: Response, changed: Collection[str]) -> Response:
    """Changes that waited on a device never replace newer ones. Of two texts, both are kept."""
    draft, changes = dict(assignment.draft or {}), {n: response.get(n, []) for n in changed}
    if not changes:
        return draft
    age = "".join(response.get("age", ()))
    made_at = timezone.now() - timedelta(seconds=int(age) if re.fullmatch("[0-9]{1,7}", age) else 0)
    if not assignment.drafted_at or made_at > assignment.drafted_at - _IN_TRANSIT:
        assignment.drafted_at = made_at
        return draft | changes
    texts = {f.name for f in fields_of(assignment.shown_form) if f.question.is_text}
    for name in texts & changes.keys() & draft.keys():
        newer, older = "".join(draft[name]), "".join(changes[name]).replace("\r\n", "\n")
        draft[name] = [newer if older in newer else f"{newer}\n\n{older}".strip()]
    return changes | draft


def as_draft(form: FormDefinition, response: Response) -> Response:
    """What was entered in the form's own fields, unchecked."""
    names = [*(field.name for field in fields_of(form)), *(f"mark-{name}" for name in COLUMNS)]
    return {
        name: [entered.replace("\0", "").replace("\r\n", "\n") for entered in response[name]]
        for name in names
        if response.get(name)
    }


def has_entries(draft: Response) -> bool:
    return any(any(entered) for name, entered in draft.items() if name != "mark-side")
