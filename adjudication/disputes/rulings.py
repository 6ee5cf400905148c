from dataclasses import dataclass, replace
from itertools import chain

from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from adjudication.disputes.settling import reconsider_after
from annotate.errors import Refusal
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.forms.fields import Comparison, side_by_side
from reviews.forms.questions import Ratings
from reviews.forms.responses import read_text
from reviews.forms.wording import N_
from reviews.models import Assignment, Attempt, Bar, Item, Objection, Vacancy
from reviews.objections.raising import reason_given
from reviews.objections.routing import has_own_work_on, roster_for, rulers, uninvolved
from reviews.panel.profiles import profile_of
from reviews.recording.revisions import Content, add_revision, latest_content
from reviews.showing.blinded import BlindedItem, blinded_item
from reviews.showing.notices import NOT_UPHELD, UPHELD
from reviews.staffing.slots import cancel, chance_for, fill, wake_look
from reviews.training.attempts import mark
from reviews.training.checks import copies_of

About, Outcome = Objection.About, Objection.Outcome

_REMEDIES: dict[str, list[Objection.Outcome]] = {
    About.ITEM: [Outcome.ANNULLED, Outcome.AGAIN],
    About.REFERENCE: [Outcome.CORRECTED, Outcome.ANNULLED],
    About.FORM: [Outcome.PASSED_ON],
    About.CORRECTION: [Outcome.ACCEPTED],
}
_TOLD: dict[str, str] = {
    Outcome.ACCEPTED: N_("Your corrected review now counts in place of the earlier one."),
    Outcome.PASSED_ON: N_("The coordinator has been asked to amend the protocol."),
    Outcome.CORRECTED: N_("The reference has been corrected, and the case will be reviewed again."),
    Outcome.AGAIN: N_("The item will be reviewed again."),
    Outcome.ANNULLED: N_("The item has been annulled, and counts nowhere."),
    Outcome.REJECTED: N_("Nothing has been changed."),
}


@dataclass(frozen=True)
class Appeal:
    """What the adjudicator is shown. It does not say who objects."""

    item: BlindedItem
    about: str
    reason: str
    correction: Comparison | None
    outcomes: list[Objection.Outcome]
    reference: str | None  # where it is what the objection is about


def may_rule(objection: Objection) -> bool:
    adjudicator = objection.adjudicator
    if objection.outcome or adjudicator is None or adjudicator.study.state != Study.State.OPEN:
        return False
    roster = roster_for(adjudicator.study, [objection])
    return adjudicator.pk in rulers(roster, objection) and not has_own_work_on(
        adjudicator, objection
    )


def appeal_for(objection: Objection) -> Appeal:
    assignment, correction = objection.assignment, None
    item = replace(blinded_item(assignment, objection.adjudicator), token=objection.token)
    if objection.correction:
        submitted = latest_content(assignment).ratings
        versions = {_("Submitted"): submitted, _("Corrected"): _correction(objection)}
        correction = side_by_side(item.form, item.wording, versions, swapped=assignment.swapped)
    reference = (
        assignment.item.reference if assignment.item else assignment.attempt.exercise["reference"]
    )
    return Appeal(
        item,
        objection.get_about_display(),
        objection.reason,
        correction,
        [*(o for o in _REMEDIES[objection.about] if _can_be_done(o, objection)), Outcome.REJECTED],
        reference if objection.about == About.REFERENCE else None,
    )


def _can_be_done(outcome: Objection.Outcome, objection: Objection) -> bool:
    """Reviewing an item again takes people who know nothing of the objection."""
    item, study = objection.assignment.item, objection.assignment.reviewer.study
    if outcome != Outcome.AGAIN or item is None:
        return True
    roster = roster_for(study, [objection])
    present = {member for member, profile in roster.profiles.items() if not profile.has_left}
    return len(present - roster.barred(item, 1) - _informed(item)) >= item.reviews


def rule(
    objection: Objection, adjudicator: Member, outcome: str, reason: str, reference: str = ""
) -> bool:
    """False if the objection is no longer theirs to rule on."""
    if outcome not in (*_REMEDIES[objection.about], Outcome.REJECTED):
        raise Refusal(N_("Choose one."))
    reason = reason_given(reason)
    with changing(adjudicator.study_id, Study.State.OPEN) as study:
        profile = profile_of(adjudicator)
        objection = Objection.objects.get(pk=objection.pk)
        if objection.adjudicator != adjudicator or not may_rule(objection):
            return False
        if adjudicator.pk not in uninvolved(roster_for(study, [objection]), objection):
            record(study, adjudicator, "objection.left_to_a_colleague", objection=objection.pk)
        _close(objection, outcome, reason)
        record(study, adjudicator, "objection.ruled", objection=objection.pk, outcome=outcome)
        _carry_out(study, objection, reference)
        wake_look(study)
        profile.last_active_at = timezone.now()
        profile.save(update_fields=["last_active_at"])
    return True


def _close(objection: Objection, outcome: str, reason: str) -> None:
    objection.change(outcome=outcome, ruling=reason, ruled_at=timezone.now())
    upheld = outcome != Outcome.REJECTED
    objection.assignment.reviewer.notices.create(
        title=UPHELD if upheld else NOT_UPHELD,
        lines=[
            (N_("You wrote: %(text)s"), {"text": objection.reason}),
            (N_("The adjudicator: %(text)s"), {"text": reason}),
            (_TOLD[outcome], {}),
        ],
    )


def _carry_out(study: Study, objection: Objection, reference: str) -> None:
    assignment, outcome = objection.assignment, objection.outcome
    if outcome == Outcome.ACCEPTED:
        _revise(study, assignment, _correction(objection))
    elif outcome in (Outcome.REJECTED, Outcome.PASSED_ON):
        return
    elif assignment.item is None:  # A faulty check item is held against nobody who had it.
        cancel(copies_of(assignment).to_do())
        Attempt.objects.filter(assignment__in=copies_of(assignment)).update(passed=None)
    elif outcome == Outcome.CORRECTED:
        _correct_reference(study, objection, read_text([reference]))
    else:
        # Another ruling may have put a new item in its place.
        same = {"answer_1": assignment.item.answer_1_id, "answer_2": assignment.item.answer_2_id}
        for item in assignment.item.case.items.filter(voided="", **same):
            _annul(study, item, again=outcome == Outcome.AGAIN)


def _correction(objection: Objection) -> Ratings:
    return {(question, target): value for question, target, value in objection.correction or ()}


def _revise(study: Study, assignment: Assignment, ratings: Ratings) -> None:
    content = Content(ratings, latest_content(assignment).marks)
    add_revision(study, assignment, content, "review.corrected")
    if assignment.item is None:
        mark(assignment, ratings)
    reconsider_after(study, assignment)


def _correct_reference(study: Study, objection: Objection, reference: str) -> None:
    """Each item that showed the old one keeps it, and is replaced."""
    case = objection.assignment.study_item.case
    if reference in ("", read_text([case.reference])):
        raise Refusal(_("Write the corrected reference answer."))
    case.change(reference=reference)
    for item in case.items.filter(voided="", form__document__show_reference=True):
        _annul(study, item, again=True)


def _informed(item: Item) -> set[int]:
    """Whoever has read an objection to it, or others' reviews, has no blind opinion to give."""
    of_case = Objection.objects.filter(assignment__item__case=item.case_id)
    read = of_case.filter(Q(assignment__item=item) | Q(outcome=Outcome.CORRECTED))
    saw = Bar.objects.filter(Q(item=item) | Q(case=item.case_id, why=Bar.Why.SAW_REVIEWS))
    readers = read.values_list("assignment__reviewer", "seen_by")
    return {*filter(None, chain(*readers)), *saw.values_list("member", flat=True)}


def bar_the_informed(replaced: Item, fresh: Item) -> None:
    informed = _informed(replaced) - {*fresh.bars.values_list("member", flat=True)}
    Bar.objects.bulk_create(
        Bar(member_id=member, case_id=fresh.case_id, item=fresh, why=Bar.Why.INFORMED)
        for member in informed
    )


def void(study: Study, item: Item, why: Item.Voided) -> None:
    """Its reviews are kept, and count nowhere."""
    item.change(voided=why)
    record(study, None, f"item.{why}", item=item.pk)
    cancel(item.assignments.to_do())
    item.vacancies.all().delete()


def _annul(study: Study, item: Item, *, again: bool) -> None:
    void(study, item, Item.Voided.REPLACED if again else Item.Voided.ANNULLED)
    moot = Objection.objects.filter(assignment__item=item, outcome="")
    for other in moot.filter(about__in=[About.ITEM, About.CORRECTION]):
        _close(other, Outcome.AGAIN if again else Outcome.ANNULLED, "Settled by another objection.")
    if again:
        fresh = item.plan.items.create(
            number=item.plan.items.aggregate(last=Max("number"))["last"] + 1,
            case_id=item.case_id,
            answer_1_id=item.answer_1_id,
            answer_2_id=item.answer_2_id,
            reviews=item.reviews,
        )
        bar_the_informed(item, fresh)
        first_side = chance_for(study, fresh, "side").randrange(2)
        slots = [
            Vacancy(item=fresh, slot=n, swapped=bool(item.answer_2_id) and n % 2 == first_side)
            for n in range(1, item.reviews + 1)
        ]
        fill(study, Vacancy.objects.bulk_create(slots))
