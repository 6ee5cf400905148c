"""What becomes of a stored plan: it is released with one update, or discarded."""

from dataclasses import asdict

from django.db.models import QuerySet
from django.utils import timezone

from annotate.db.bulk import lots_to_delete
from annotate.errors import Refusal
from annotate.jobs.leases import giving_way
from cases import access
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.batches.creation import refuse_if_aimed
from reviews.models import Batch, Item, Plan
from reviews.staffing.needs import person_of
from reviews.staffing.roster import profiles_of
from reviews.staffing.slots import search_again

_DELETED_AT_ONCE = 200


def release_plan(plan: Plan, actor: Member | None) -> None:
    access.require(actor, access.coordinates, plan.batch.study)
    with changing(plan.batch.study_id, Study.State.OPEN) as study:
        state = Plan.objects.filter(pk=plan.pk).values_list("state", flat=True).first()
        if state == Plan.State.READY:
            publish(study, plan, actor)
        elif state != Plan.State.RELEASED:
            raise Refusal("This plan is not ready to be released.")


def publish(study: Study, plan: Plan, actor: Member | None) -> None:
    """The caller holds the study's lock."""
    Plan.objects.filter(pk=plan.pk).update(state=Plan.State.RELEASED, released_at=timezone.now())
    planned_for = {person["member"]: person for person in plan.inputs["people"]}
    left_out = Batch.objects.get(pk=plan.batch_id).left_out
    changed_since = [
        profile.member_id
        for profile in profiles_of(study)
        if asdict(person_of(profile)) != planned_for.get(profile.member_id)
        or not profile.takes_work
        or profile.capacity is not None
        or profile.member_id in left_out
    ]
    profiles_of(study).filter(pk__in=changed_since).update(needs_recheck=True)
    search_again(study)
    record(study, actor, "plan.released", plan=plan.pk)


def discard_plan(plan: Plan, actor: Member | None) -> None:
    """Its cases go back to the stock. Planning again for the same panel gives the same plan."""
    access.require(actor, access.coordinates, plan.batch.study)
    with changing(plan.batch.study_id, Study.State.OPEN) as study:
        refuse_if_aimed(study, "would plan these cases again. Release them, and then reassign")
        if Plan.objects.filter(pk=plan.pk, state=Plan.State.RELEASED).exists():
            raise Refusal("This plan has been released, so it cannot be discarded.")
        if Plan.objects.filter(pk=plan.pk).update(state=Plan.State.DISCARDED):
            record(study, actor, "plan.discarded", plan=plan.pk)
    delete_discarded(plan)


def discarded_plans() -> QuerySet[Plan]:
    return Plan.objects.filter(state=Plan.State.DISCARDED)


def delete_discarded(plan: Plan) -> None:
    study_id, items = plan.batch.study_id, Item.objects.filter(plan=plan.pk)
    for lot in lots_to_delete(items, _DELETED_AT_ONCE):
        with giving_way(), changing(study_id):
            lot.delete()
    with changing(study_id):
        Plan.objects.filter(pk=plan.pk).delete()
        Batch.objects.filter(pk=plan.batch_id, plans=None).delete()
