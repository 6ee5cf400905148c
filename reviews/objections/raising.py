from annotate.errors import Refusal
from cases.changes import changing, record, stated
from cases.models import Study
from reviews.forms.responses import Response, fields_of, read_response, read_text
from reviews.models import Assignment, Bar, Objection
from reviews.panel.profiles import profile_of
from reviews.submission import ratings_of

About = Objection.About


def grounds_open_to(assignment: Assignment) -> list[Objection.About]:
    shows_reference = assignment.shown_form.show_reference
    return [About.ITEM, *([About.REFERENCE] if shows_reference else []), About.FORM]


def raise_objection(assignment: Assignment, about: str, reason: str) -> None:
    if about not in grounds_open_to(assignment):
        raise Refusal("Choose what you object to.")
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        _store(study, assignment, about, reason_given(reason, "the objection"), None)


def may_correct(assignment: Assignment) -> bool:
    """A review is independent only as long as its author has seen no other of the case."""
    if assignment.state != Assignment.State.SUBMITTED:
        return False
    saw_reviews = assignment.reviewer.bars.filter(why=Bar.Why.SAW_REVIEWS)
    return assignment.item is None or not saw_reviews.filter(case=assignment.item.case_id).exists()


def ask_to_correct(assignment: Assignment, response: Response, reason: str) -> None:
    """The review stands until an adjudicator accepts these ratings as its next revision."""
    fields = fields_of(assignment.shown_form)
    ratings = read_response(fields, response, swapped=assignment.swapped)
    reason = reason_given(reason, "the correction")
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if not may_correct(assignment):
            raise Refusal("This review can no longer be corrected.")
        if ratings != ratings_of(Assignment.objects.filter(pk=assignment.pk))[assignment.pk]:
            correction = [[*key, value] for key, value in ratings.items()]
            _store(study, assignment, About.CORRECTION, reason, correction)
        else:
            raise Refusal("That is just what you submitted, so there is nothing to correct.")


def reason_given(entered: str, deed: str) -> str:
    try:
        text = read_text([entered])
    except Refusal as problem:
        raise Refusal(f"{problem} the reason.") from problem
    return stated(text, deed)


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
        raise Refusal("You have already asked about this. Please wait for the adjudicator’s reply.")
