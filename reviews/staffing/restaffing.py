"""After a change to the panel: take work from those who may not keep it, and fill the vacancies."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from django.db.models import Q, QuerySet

from annotate.db.prepared import Prepared
from cases.models import Study
from cases.studies.changes import changing
from reviews.models import Assignment, Plan, Profile, Vacancy
from reviews.staffing.roster import Roster, profiles_of
from reviews.staffing.slots import SPENT, fill, search_again, vacate

_FILLED_AT_ONCE = 25  # Reviewers wait while the study is locked.
_READ_AT_ONCE = 500

T = TypeVar("T")


def in_lots(rows: Sequence[T], size: int = _READ_AT_ONCE) -> Iterator[Sequence[T]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def ask_recheck(study: Study, profile: Profile) -> None:
    """The caller holds the study's lock."""
    profile.change(needs_recheck=True)
    search_again(study)


@Prepared
def open_vacancies(study: Study) -> QuerySet[Vacancy]:
    released = Vacancy.objects.filter(item__plan__state=Plan.State.RELEASED)
    return released.filter(item__plan__batch__study=study).select_related("item__plan__batch")


def count_stranded(study: Study) -> int:
    """Items that have all the opinions that this panel can give them, and so get no verdict."""
    vacancies = open_vacancies(study)
    spent = vacancies.filter(remedy=SPENT).exclude(
        item__in=vacancies.exclude(remedy=SPENT).values("item")
    )
    return spent.values("item").distinct().count()


def restaff(study: Study) -> None:
    for member in profiles_of(study).filter(needs_recheck=True).values_list("pk", flat=True):
        with changing(study.pk) as study:
            if study.state == Study.State.OPEN:
                recheck(study, profiles_of(study).get(pk=member))
    # Vacancies in a plan under preview get their remedy too; filling one is no harm.
    untried = Vacancy.objects.filter(
        item__plan__batch__study=study,
        item__plan__state__in=[Plan.State.READY, Plan.State.RELEASED],
        item__plan__batch__study__state=Study.State.OPEN,
        remedy="",
    )
    while untried.exists():
        with changing(study.pk) as study:
            lot = untried.select_related("item__plan__batch").order_by("pk")[:_FILLED_AT_ONCE]
            fill(study, list(lot))


def recheck(study: Study, profile: Profile) -> None:
    """End whatever this reviewer should no longer hold. The caller holds the study's lock."""
    held = profile.member.assignments.to_do().select_related("item__plan__batch")
    if not profile.has_left:
        held = held.exclude(item=None)
    for lot in in_lots(list(held.order_by("position"))):
        if ending := lot if profile.has_left else _not_to_keep(study, profile, lot):
            vacate(study, ending)
    if not (profile.takes_work and profile.member.adjudicates):  # They may take it up again.
        profile.member.rulings.filter(outcome="").update(adjudicator=None, taken_up_at=None)
    if profile.capacity is not None:
        firsts = profile.member.assignments.live().firsts().released()
        if (excess := firsts.count() - profile.capacity) > 0:
            for lot in in_lots(list(firsts.unbegun().order_by("-position")[:excess])):
                vacate(study, lot)
    profile.change(needs_recheck=False)
    search_again(study)


def _not_to_keep(study: Study, profile: Profile, held: Sequence[Assignment]) -> list[Assignment]:
    roster = Roster(study, [assignment.study_item for assignment in held], profile)

    def is_shared_out(assignment: Assignment) -> bool:
        left_out = profile.member_id in assignment.study_item.plan.batch.left_out
        is_first = assignment.purpose == Assignment.Purpose.FIRST
        unbegun = assignment.slot is not None and assignment.opened_at is None
        return unbegun and (profile.paused or (left_out and is_first))

    return [a for a in held if is_shared_out(a) or not roster.may_keep(a)]


def studies_to_restaff() -> QuerySet[Study]:
    rechecks = Profile.objects.filter(needs_recheck=True).values("member__study")
    untried = Vacancy.objects.filter(remedy="").values("item__plan__batch__study")
    return Study.objects.filter(Q(pk__in=rechecks) | Q(pk__in=untried), state=Study.State.OPEN)
