"""Excluding a reviewer, and lifting that. Their reviews are kept, but no verdict rests on them."""

from django.db.models import QuerySet

from adjudication.disputes.settling import reconsider, unsettle
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record, stated
from reviews.models import THIRD_SLOT, Assignment, Item, Vacancy
from reviews.panel.profiles import changing_profile
from reviews.staffing.slots import cancel


def exclude_reviewer(reviewer: Member, actor: Member | None, reason: str) -> None:
    """Others review their items, and the report shows the results with and without them.

    Only before the lock, so that the results cannot have prompted it.
    """
    access.require(actor, access.coordinates, reviewer.study)
    reason = stated(reason, "the exclusion")
    with changing_profile(reviewer) as (study, profile):
        was_excluded, profile.excluded_because = bool(profile.excluded_because), reason
        profile.save()
        record(study, actor, "member.excluded", member=reviewer.pk, reason=reason)
        if not was_excluded:
            settle_without(study, reviewer)


def settle_without(study: Study, excluded: Member) -> None:
    """The caller holds the study's lock, and asks for the vacancies to be filled."""
    opinions = list(_opinions_of(excluded))
    unsettle([opinion.study_item for opinion in opinions])
    for opinion in opinions:
        item = opinion.study_item
        if excluded.imported:
            refill_if_bare(item)
        elif not opinion.displaced:
            _displace(opinion)
        reconsider(study, item)


def refill_if_bare(item: Item) -> None:
    """The panel did not undertake a file's reviews, so it steps in only where none is left."""
    firsts = item.assignments.live().firsts()
    if not (firsts.filter(reviewer__profile__excluded_because="") or item.vacancies.exists()):
        for opinion in firsts.filter(displaced=False).order_by("slot")[:1]:
            _displace(opinion)


def _displace(opinion: Assignment) -> None:
    opinion.change(displaced=True)
    if opinion.slot and opinion.slot != THIRD_SLOT:  # A dispute seats its own expert.
        opinion.study_item.vacancies.create(slot=opinion.slot, swapped=opinion.swapped)


def include_again(reviewer: Member, actor: Member | None) -> None:
    """Their first reviews count again, beside any that were begun in their place.

    So nobody can choose between two reviews by excluding a reviewer for a while.
    """
    access.require(actor, access.coordinates, reviewer.study)
    with changing_profile(reviewer) as (study, profile):
        if not profile.excluded_because:
            return
        profile.excluded_because = ""
        profile.save()
        record(study, actor, "member.included", member=reviewer.pk)
        opinions = list(_opinions_of(reviewer))
        unsettle([opinion.study_item for opinion in opinions])
        for opinion in opinions:
            if opinion.displaced:
                _seat_again(opinion)
            reconsider(study, opinion.study_item)


def _opinions_of(reviewer: Member) -> QuerySet[Assignment]:
    given = reviewer.assignments.counted().filter(slot__isnull=False, item__voided="")
    return given.select_related("item__plan__batch").order_by("pk")


def _seat_again(opinion: Assignment) -> None:
    place = {"item": opinion.item_id, "slot": opinion.slot}
    holder = Assignment.objects.in_slots().filter(**place)
    cancel(holder.unbegun())
    if not holder.exists():
        Vacancy.objects.filter(**place).delete()
        opinion.displaced = False
    elif opinion.slot == THIRD_SLOT:  # An item has one third expert.
        opinion.state = Assignment.State.WITHDRAWN
    opinion.save(update_fields=["displaced", "state"])
