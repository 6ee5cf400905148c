"""Who rules on an objection: the first uninvolved adjudicator who comes for work.

Where there is none, a colleague does, once their own review of the item is in.
"""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.db.prepared import Prepared
from annotate.errors import NotFound
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.assigning.choosing import blind_work
from reviews.models import THIRD_SLOT, Assignment, Bar, Item, Objection, Profile
from reviews.models.assignments import new_token
from reviews.protocol.document import Protocol
from reviews.staffing.roster import Roster
from reviews.staffing.slots import cancel
from reviews.training.checks import copies_of


def pending_objections(study: Study) -> QuerySet[Objection]:
    pending = Objection.objects.filter(assignment__reviewer__study=study, outcome="")
    return pending.select_related("assignment__item__plan__batch").order_by("pk")


def upheld_against_form(study: Study) -> QuerySet[Objection]:
    """Since the last amendment."""
    last = study.amendments.last()
    return Objection.objects.filter(
        assignment__reviewer__study=study,
        outcome=Objection.Outcome.PASSED_ON,
        ruled_at__gte=last.at if last else study.created_at,
    )


def objection_for(user: User, token: str) -> tuple[Objection, Member]:
    """With its adjudicator, who must be this user."""
    own = Objection.objects.filter(adjudicator__in=access.memberships(user))
    if (objection := own.filter(token=token).first()) and objection.adjudicator:
        return objection, objection.adjudicator
    raise NotFound


def uninvolved(roster: Roster, objection: Objection) -> set[int]:
    """Adjudicators who may see the item, give no opinion on it, and did not object to it."""
    able = {m for m, p in roster.profiles.items() if p.takes_work and p.member.adjudicates}
    able.discard(objection.assignment.reviewer_id)
    if item := objection.assignment.item:
        involved = item.assignments.filter(
            Q(pk__in=Assignment.objects.live().exclude(slot=None).filter(item=item))
            | Q(objections__isnull=False)
        )
        able -= roster.with_namesakes(involved.values_list("reviewer", flat=True))
        able -= roster.barred(item, THIRD_SLOT)
    return able


def rulers(roster: Roster, objection: Objection) -> set[int]:
    """Those who may rule, now or when their own work on the item is done."""
    colleagues = {
        each for each in _colleagues(roster, objection) if roster.profiles[each].takes_work
    }
    if first_choice := uninvolved(roster, objection):
        return first_choice | (colleagues & {objection.adjudicator_id})
    item = objection.assignment.item
    if item is None:
        return colleagues
    # Upholding another's objection to the item would settle their own.
    pending = Objection.objects.filter(assignment__item=item, outcome="")
    objectors = {*pending.values_list("assignment__reviewer", flat=True)}
    colleagues = colleagues - (objectors - {objection.adjudicator_id}) or colleagues
    raters = item.assignments.in_slots().values_list("reviewer", flat=True)
    return colleagues & {*raters, objection.adjudicator_id} or colleagues


def _colleagues(roster: Roster, objection: Objection) -> set[int]:
    item = objection.assignment.item
    barred = roster.barred(item, THIRD_SLOT) if item else set()
    return roster.staying - barred - {objection.assignment.reviewer_id}


def can_be_heard(roster: Roster, objection: Objection) -> bool:
    """Whether anyone else on the panel may see what it is about."""
    return bool(_colleagues(roster, objection))


def count_unhearable(study: Study) -> int:
    if not (objections := list(pending_objections(study))):
        return 0
    roster = roster_for(study, objections)
    return sum(not can_be_heard(roster, each) for each in objections)


def has_own_work_on(member: Member, objection: Objection) -> bool:
    """Blind work, on which the objection's words could have an effect."""
    if (item := objection.assignment.item) is None:
        return False
    if objection.about == Objection.About.CORRECTION:  # It shows a review of the case.
        return blind_work(member).filter(item__case=item.case_id).exists()
    return blind_work(member).filter(item=item).exists()


def roster_for(study: Study, objections: list[Objection]) -> Roster:
    return Roster(study, [item for each in objections if (item := each.assignment.item)])


@Prepared
def _any_pending(study: Study) -> QuerySet[Objection]:
    """From the few objections. With a join, SQLite would walk the study's many assignments."""
    in_study = Assignment.objects.filter(pk=OuterRef("assignment"), reviewer__study=study)
    return Objection.objects.filter(Exists(in_study), outcome="")


def objection_to_rule(study: Study, profile: Profile) -> Objection | None:
    if not _any_pending.exists(study):
        return None
    stale = timezone.now() - Protocol.stored(study.protocol).absence
    if not (objections := _free_for.all(study, profile.member, stale)):
        return None
    roster = roster_for(study, objections)
    may_rule = (each for each in objections if profile.pk in rulers(roster, each))
    return next((each for each in may_rule if _is_time(roster, profile, each)), None)


@Prepared
def _free_for(study: Study, member: Member, stale: datetime) -> QuerySet[Objection]:
    free = Q(adjudicator=None) | Q(adjudicator=member) | Q(taken_up_at__lt=stale)
    return pending_objections(study).filter(free).exclude(assignment__reviewer=member)


def _is_time(roster: Roster, profile: Profile, objection: Objection) -> bool:
    """Their own blind work comes first, and that includes a third opinion only they could give."""
    item = objection.assignment.item
    if item is None:
        return True
    if has_own_work_on(profile.member, objection):
        return False
    return not (
        _may_be_disputed(roster, item) and roster.eligible(item, THIRD_SLOT) == {profile.pk}
    )


def _may_be_disputed(roster: Roster, item: Item) -> bool:
    to_come = item.assignments.to_do().firsts().exists()
    return roster.protocol.disputable and to_come and not item.vacancies.exists()


def take_up_objection(study: Study, objection: Objection, adjudicator: Member) -> str:
    """Return the token of its page. The caller holds the study's lock."""
    if objection.adjudicator_id != adjudicator.pk:
        objection.change(adjudicator=adjudicator, taken_up_at=timezone.now(), token=new_token())
        objection.seen_by.add(adjudicator)
        item = objection.assignment.item
        if item is None:  # They now know this check item.
            cancel(copies_of(objection.assignment).filter(reviewer=adjudicator).to_do())
        elif objection.about == Objection.About.CORRECTION:
            why = Bar.Why.SAW_REVIEWS
            Bar.objects.get_or_create(member=adjudicator, case_id=item.case_id, why=why)
        record(study, adjudicator, "objection.taken_up", objection=objection.pk)
    return objection.token
