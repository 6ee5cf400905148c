"""Taking an assignment up, and putting it back. Whoever changes one holds the study's lock."""

from typing import Literal

from django.db.models import Max, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.db.prepared import Prepared, save_fields
from annotate.errors import or_not_found
from cases import access
from cases.blinding.runs import catch_up
from cases.models import Study
from cases.studies.changes import record
from reviews.models import Assignment, Form, Profile
from reviews.protocol.document import BreaksSection, Protocol
from reviews.staffing.fatigue import MOST_ACTIVE, count_active_time, has_expired, time_shown
from reviews.staffing.roster import Roster
from reviews.staffing.slots import fill, vacate

_PINNED = ("form", "text_1", "text_2", "specialty_matched", "language_matched")


def assignment_for(user: User, token: str) -> Assignment:
    """One that was opened for this user. Later ones do not exist for them yet."""
    return or_not_found(_opened_for.first(user, token))


@Prepared
def _opened_for(user: User, token: str) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(reviewer__in=access.memberships(user), token=token)
    return own.exclude(opened_at=None).select_related("reviewer__study", "form", "item")


def is_unfinished(token: str) -> bool:
    return Assignment.objects.filter(
        token=token, submitted_at=None, opened_at__isnull=False
    ).exists()


def is_in_hand(assignment: Assignment) -> bool:
    """Whether its page may be shown. A finished item is not, or a repeat could be looked up."""
    study = assignment.reviewer.study
    return (
        assignment.state == Assignment.State.OPEN
        and study.state == Study.State.OPEN
        and not has_expired(assignment, Protocol.stored(study.protocol).breaks)
    )


def take_up(study: Study, profile: Profile, assignment: Assignment) -> bool:
    """False if the reviewer may no longer see it, so that it goes to another, or it must wait."""
    if item := assignment.item:
        roster = Roster(study, [item], profile)
        if not roster.may_keep(assignment):
            fill(study, vacate(study, [assignment]))
            return False
        answers = [answer for answer in (item.answer_1, item.answer_2) if answer]
        catch_up(study, answers, getattr(assignment, "newest_run", None))  # from `next_waiting`
        if any(answer.recalled for answer in answers):
            return False
    now = timezone.now()
    if assignment.opened_at is None:
        assignment.opened_at = now
        if item:
            _pin(study, assignment, roster)
        else:
            [assignment.form] = _newest_form.all(study)
    assignment.state, assignment.shown_at = Assignment.State.OPEN, now
    save_fields(assignment, "state", "shown_at", "opened_at", *_PINNED)
    return True


@Prepared
def _newest_form(study: Study) -> QuerySet[Form]:
    return study.forms.order_by("-version")[:1]


def _pin(study: Study, assignment: Assignment, roster: Roster) -> None:
    item = assignment.study_item
    if item.form_id is None:
        [newest] = _newest_form.all(study)
        item.form = newest
        item.reference = item.case.reference if newest.definition.show_reference else ""
        save_fields(item, "form", "reference")
    assignment.form = item.form
    assignment.text_1_id = item.answer_1.released_id
    assignment.text_2_id = item.answer_2.released_id if item.answer_2 else None
    needs, matcher, member = roster.needs(item), roster.matcher, assignment.reviewer_id
    if needs.specialty:
        assignment.specialty_matched = member in matcher.with_specialty(needs.specialty)
    if needs.language:
        assignment.language_matched = member in matcher.with_language(needs.language)


def resume(study: Study, assignment: Assignment, caps: BreaksSection) -> bool:
    """The reviewer comes back to the item in hand. False if its time has run out."""
    if has_expired(assignment, caps):
        put_back(study, assignment, caps, "expired")
        return False
    is_uncounted = caps.item_minutes is None and assignment.counted_to is None
    if is_uncounted and time_shown(assignment) > MOST_ACTIVE:
        assignment.change(shown_at=timezone.now())  # They have been away, and that is not work.
    return True


def put_back(
    study: Study, assignment: Assignment, caps: BreaksSection, why: Literal["expired", "put_off"]
) -> None:
    """It returns with its draft, and a new limit, after the rest of its batch."""
    end = int(assignment.position) + 1
    others = assignment.reviewer.assignments.to_do().filter(position__lt=end)
    last = others.aggregate(last=Max("position"))["last"] or assignment.position
    count_active_time(assignment, caps, {})
    assignment.state, assignment.position = Assignment.State.WAITING, (last + end) / 2
    assignment.save(update_fields=["state", "position", "seconds", "counted_to"])
    record(study, assignment.reviewer, f"assignment.{why}", assignment=assignment.pk)
