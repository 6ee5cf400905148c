"""What a reviewer has entered and not yet submitted."""

from collections.abc import Collection

from cases.changes import changing
from cases.models import Study
from reviews.fatigue import count_active_time
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of
from reviews.forms.marks import COLUMNS
from reviews.forms.responses import Response
from reviews.models import Assignment
from reviews.protocol import Protocol
from reviews.queue.opening import put_back


def save_draft(
    assignment: Assignment, response: Response, changed: Collection[str] | None = None
) -> None:
    """With `changed`, only those fields are replaced, so two tabs never undo each other's work."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        _save(study, assignment, response, changed)


def put_off(assignment: Assignment, response: Response) -> None:
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        _save(study, assignment, response, None)
        if assignment.state == Assignment.State.OPEN and assignment.is_ordinary:
            put_back(study, assignment, Protocol(**study.protocol).breaks, "put_off")


def _save(
    study: Study, assignment: Assignment, response: Response, changed: Collection[str] | None
) -> None:
    assignment.refresh_from_db(fields=Assignment.PROGRESS)
    if assignment.state == Assignment.State.OPEN and "active" in response:
        count_active_time(assignment, Protocol(**study.protocol).breaks, response)
        assignment.save(update_fields=["seconds", "counted_to"])
    if changed is not None:
        response = (assignment.draft or {}) | {name: response.get(name, []) for name in changed}
    keep_draft(assignment, response)


def keep_draft(assignment: Assignment, response: Response) -> None:
    """A late one changes nothing that was submitted. The caller holds the study's lock."""
    draft = as_draft(assignment.shown_form, response)
    if Assignment.objects.filter(pk=assignment.pk, submitted_at=None).update(draft=draft):
        assignment.draft = draft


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
