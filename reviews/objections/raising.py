from collections.abc import Collection

from django.db.models import Exists, QuerySet

from annotate.db.prepared import Prepared
from annotate.errors import Refusal
from cases.models import Member, Study
from cases.studies.changes import changing, record, stated
from reviews.forms.fields import Field, fields_of
from reviews.forms.questions import Ratings
from reviews.forms.responses import InvalidResponse, Response, read_response, read_text
from reviews.forms.wording import N_
from reviews.models import Assignment, Bar, Objection
from reviews.panel.profiles import profile_of
from reviews.recording.revisions import latest_content
from reviews.staffing.masking import seen_more

About = Objection.About


def grounds_open_to(assignment: Assignment) -> list[Objection.About]:
    shows_reference = assignment.shown_form.show_reference
    return [About.ITEM, *([About.REFERENCE] if shows_reference else []), About.FORM]


def may_object(assignment: Assignment) -> bool:
    """To a check item as to any other, but not to open training or to what has been taken away."""
    if assignment.reviewer.holds_key:  # Their words could name a system to a blind adjudicator.
        return False
    is_open = assignment.reviewer.study.state == Study.State.OPEN
    return assignment.is_ordinary and is_open and assignment.state != Assignment.State.WITHDRAWN


def raise_objection(assignment: Assignment, about: str, reason: str) -> None:
    if about not in grounds_open_to(assignment):
        raise Refusal(N_("Choose what you object to."))
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if not may_object(assignment):
            raise Refusal(N_("This item is no longer on your list."))
        _store(study, assignment, about, reason_given(reason), None)


def report_fault(assignment: Assignment, fault: str) -> None:
    """It joins their waiting objection to the item, if any. The caller holds the study's lock."""
    waiting = assignment.objections.filter(about=About.ITEM, outcome="").first()
    if waiting is None:
        raise_objection(assignment, About.ITEM, fault)
    elif fault not in waiting.reason:
        waiting.change(reason=f"{waiting.reason}\n\n{fault}")


def may_correct(assignment: Assignment) -> bool:
    """A review is independent only as long as its author has seen no other of the case.

    Nor may they have read an objection to the item, or seen more of the case than they rated.
    """
    if assignment.submitted_at is None or not may_object(assignment):
        return False
    item = assignment.item
    if item is None:
        return True
    member, case = assignment.reviewer_id, item.case
    saw_more = member in seen_more([case]).get(case.pk, ())
    return not (saw_more or _heard_others.exists(member, case.pk, item.pk))


@Prepared
def _heard_others(member: int, case: int, item: int) -> QuerySet[Member]:
    reviews = Bar.objects.filter(member=member, case=case, why=Bar.Why.SAW_REVIEWS)
    objections = Objection.objects.filter(seen_by=member, assignment__item=item)
    return Member.objects.filter(Exists(reviews) | Exists(objections), pk=member)


def ask_to_correct(assignment: Assignment, response: Response, reason: str) -> None:
    """The review stands until an adjudicator accepts these ratings as its next revision."""
    fields = fields_of(assignment.shown_form)
    ratings, reason = read_with_reason(assignment, fields, response, reason)
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if not may_correct(assignment):
            raise Refusal(N_("This review can no longer be corrected."))
        if ratings == latest_content(assignment).ratings:
            raise Refusal(N_("That is just what you submitted, so there is nothing to correct."))
        correction = [[*key, value] for key, value in ratings.items()]
        _store(study, assignment, About.CORRECTION, reason, correction)


def read_with_reason(
    assignment: Assignment, fields: Collection[Field], response: Response, reason: str
) -> tuple[Ratings, str]:
    """Ratings that must come with a reason. The problems of both are raised together."""
    ratings: Ratings = {}
    problems = {}
    try:
        ratings = read_response(fields, response, swapped=assignment.swapped)
    except InvalidResponse as invalid:
        problems = invalid.problems
    try:
        reason = reason_given(reason)
    except Refusal as problem:
        problems["reason"] = str(problem)
    if problems:
        raise InvalidResponse(problems)
    return ratings, reason


def reason_given(entered: str) -> str:
    return stated(read_text([entered]))


def _store(
    study: Study, assignment: Assignment, about: str, reason: str, correction: object
) -> None:
    profile_of(assignment.reviewer)
    objection, is_new = assignment.objections.get_or_create(
        about=about, outcome="", defaults={"reason": reason, "correction": correction}
    )
    if is_new:
        record(study, assignment.reviewer, "objection.raised", objection=objection.pk)
    elif (objection.reason, objection.correction) != (reason, correction):  # not a double click
        raise Refusal(
            N_("You have already asked about this. Please wait for the adjudicator’s reply.")
        )
