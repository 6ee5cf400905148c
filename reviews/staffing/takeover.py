"""An idle reviewer takes over work, so that nobody has nothing to do while work remains.

In this order: vacancies; work that is stalled, because its holder is paused or absent or its
deadline has passed; and unbegun work of anyone with a greater load, which is how a late reviewer
gets a share. In a study with an aim, that last is instead the work for which the next look waits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from annotate.db.prepared import Prepared
from cases.models import Member, Study
from cases.studies.changes import changing
from reviews.models import THIRD_SLOT, Assignment, Batch, Item, Profile, RunningDesign, Vacancy
from reviews.protocol.document import Protocol
from reviews.staffing.deadlines import LAST_ZONE, earliest_today
from reviews.staffing.restaffing import in_lots, open_vacancies
from reviews.staffing.roster import Roster, first_loads, profiles_of
from reviews.staffing.slots import seat, vacate

AT_ONCE = 10  # Few, so that the next idle reviewer and a returning holder find some too.
_LOT = 200
# What a look waits for. Nobody takes over more of it than this, so that no one person decides.
_MOST_OF_A_LOOK, _MOST_EVEN_SHARES = 0.5, 3
_FEW = 4  # at once, as a look is made when the last of them is done
_AWAY = timedelta(hours=1)

Slot = Vacancy | Assignment


@dataclass(frozen=True)
class _Source:
    slots: QuerySet[Vacancy] | QuerySet[Assignment]
    urgent: bool  # Nobody else is going to do it.
    levelling: bool = False
    most: int = AT_ONCE


def take_over(reviewer: Member, *, volunteering: bool = False) -> bool:
    """A volunteer also takes the work of those who have not joined yet."""
    # The search can be long, so it runs without the lock, and what it finds is checked again.
    for look in _places_to_look(reviewer, volunteering):
        source = look(reviewer)
        if found := [s.pk for s in islice(_search(reviewer, source), source.most if source else 0)]:
            with changing(reviewer.study_id) as study:
                reviewer.study = study
                again = look(reviewer)
                if again and study.state == Study.State.OPEN and _take(reviewer, again, found):
                    return True
    return False


def has_spare_work(reviewer: Member, *, volunteering: bool = False) -> bool:
    sources = (look(reviewer) for look in _places_to_look(reviewer, volunteering))
    return any(next(_search(reviewer, source), None) for source in sources)


def stalled_work(study: Study) -> QuerySet[Assignment]:
    """Slots whose holder is paused, or has had the protocol's time and has done nothing in it."""
    return _idle_since(study, _absent_from(study)) | _of_the_paused(study)


def count_takeable(study: Study, slots: Sequence[Assignment]) -> int:
    """How many of these stalled slots some colleague would get, on running out of work."""
    roster, source = Roster(study, [*map(_item_of, slots)]), _Source(_held(study), urgent=True)
    return sum(
        any(_may_take(roster, taker, slot, source) for taker in roster.profiles) for slot in slots
    )


def _absent_from(study: Study) -> datetime:
    return timezone.now() - Protocol.stored(study.protocol).absence


@Prepared
def _idle_since(study: Study, since: datetime) -> QuerySet[Assignment]:
    return (
        _held(study)
        .filter(item__plan__released_at__lt=since, item__plan__batch__resumed_at__lt=since)
        .exclude(assigned_at__gte=since)
        .exclude(opened_at__gte=since)  # Opening it again and again is not work.
        .exclude(reviewer__profile__last_active_at__gte=since)
    )


@Prepared
def _of_the_paused(study: Study) -> QuerySet[Assignment]:
    """What they had begun: the rest was shared out at once. It is theirs until someone is free."""
    paused = Profile.objects.filter(member__study=study, paused=True)
    return _held(study).filter(reviewer__in=paused.values("member"))


def _held(study: Study) -> QuerySet[Assignment]:
    held = Assignment.objects.to_do().exclude(slot=None)
    return held.filter(reviewer__study=study, item__plan__batch__paused=False)


def _unbegun(study: Study) -> QuerySet[Assignment]:
    return _held(study).filter(state=Assignment.State.WAITING, opened_at=None)


@Prepared
def _unjoined(study: Study) -> QuerySet[Assignment]:
    return _unbegun(study).filter(reviewer__profile__consent="")


@Prepared
def _late_batches(study: Study, today: date) -> QuerySet[Batch]:
    return study.batches.filter(deadline__lt=today)


def _places_to_look(
    reviewer: Member, volunteering: bool
) -> list[Callable[[Member], _Source | None]]:
    """Nearly always there is nothing, which each finds out before it puts a search together."""
    sharing: list[Callable[[Member], _Source | None]] = [_of_the_busier]
    if reviewer.study.protocol.get("design"):
        sharing = [partial(_for_a_look, ahead=0), partial(_for_a_look, ahead=1)]
    return [_vacant, _paused, _stalled, _overdue, *sharing, *[_of_those_not_joined] * volunteering]


def _vacant(reviewer: Member) -> _Source | None:
    if not open_vacancies.exists(study := reviewer.study):
        return None
    return _Source(open_vacancies(study).filter(item__plan__batch__paused=False), urgent=True)


def _paused(reviewer: Member) -> _Source | None:
    study = reviewer.study
    return _Source(_of_the_paused(study), urgent=True) if _of_the_paused.exists(study) else None


def _stalled(reviewer: Member) -> _Source | None:
    study, since = reviewer.study, _absent_from(reviewer.study)
    if not _idle_since.exists(study, since):
        return None
    return _Source(_idle_since(study, since), urgent=True)


def _overdue(reviewer: Member) -> _Source | None:
    study, today = reviewer.study, earliest_today()
    if not _late_batches.exists(study, today):
        return None
    overdue = Q(item__plan__batch__deadline__lt=today) & (
        Q(assigned_at=None)
        | Q(item__plan__batch__deadline__gte=TruncDate("assigned_at", tzinfo=LAST_ZONE))
    )
    return _Source(_unbegun(study).filter(overdue), urgent=False)


def _of_the_busier(reviewer: Member) -> _Source | None:
    loads = first_loads(study := reviewer.study)
    if not (busier := [member for member, load in loads.items() if load > loads[reviewer.pk] + 1]):
        return None
    firsts = _unbegun(study).filter(reviewer__in=busier, purpose=Assignment.Purpose.FIRST)
    return _Source(firsts, urgent=False, levelling=True)


def _for_a_look(reviewer: Member, ahead: int) -> _Source | None:
    """Work that is unbegun, or that was left open and untouched by someone who has gone away."""
    study, since = reviewer.study, timezone.now() - _AWAY
    protocol, running = Protocol.stored(study.protocol), RunningDesign.objects.get(study=study)
    batch = {"item__plan__batch__number": running.steps_done + 1 + ahead}
    loads = Assignment.objects.live().firsts().filter(reviewer__study=study, **batch)
    own, total = loads.aggregate(own=Count("pk", Q(reviewer=reviewer)), total=Count("pk")).values()
    panel = sum(profile.takes_work for profile in profiles_of(study))
    room = int(total * min(_MOST_OF_A_LOOK, _MOST_EVEN_SHARES / max(panel, 1))) - own
    if running.stopped or room <= 0:
        return None
    is_here = Q(reviewer__profile__last_active_at__gte=since) | Q(shown_at__gte=since)
    free = Q(opened_at=None)
    if protocol.rates_whole_cases:
        begun = Assignment.objects.filter(
            reviewer=OuterRef("reviewer"), item__case=OuterRef("item__case"), slot=1
        )
        free &= Q(slot=2) | Q(~Exists(begun.exclude(opened_at=None)))
        room = -(-room // len(running.remaining))
    slots = _held(study).filter(free | (~is_here & Q(draft__isnull=True)), purpose="first", **batch)
    return _Source(slots.exclude(reviewer=reviewer), urgent=False, most=min(room, _FEW))


def _of_those_not_joined(reviewer: Member) -> _Source | None:
    study = reviewer.study
    return _Source(_unjoined(study), urgent=True) if _unjoined.exists(study) else None


def _search(reviewer: Member, source: _Source | None) -> Iterator[Slot]:
    """At most one item of a case, since they would come close together."""
    if source is None:
        return
    profile = profiles_of(reviewer.study).get(pk=reviewer.pk)
    had = reviewer.assignments.filter(item=OuterRef("item")).exclude(slot=None)
    slots = source.slots.filter(~Exists(had))
    if not reviewer.adjudicates:
        slots = slots.exclude(slot=THIRD_SLOT)
    if (
        profile.capacity is not None
        and first_loads(reviewer.study)[reviewer.pk] >= profile.capacity
    ):
        slots = slots.filter(slot=THIRD_SLOT)
    # Begun work last; and the rest from the far end of its holder's queue, which is shuffled.
    order = [F("opened_at").asc(nulls_first=True), "-position", "pk"]
    slots = slots.order_by(*order if slots.model is Assignment else ["pk"])
    left_out = [batch.pk for batch in reviewer.study.batches.all() if reviewer.pk in batch.left_out]
    slots = slots.filter(Q(slot=THIRD_SLOT) | ~Q(item__plan__batch__in=left_out))
    cases = set()
    for lot in _lots(profile, slots):
        if not lot:
            return
        found: list[Slot] = list(slots.filter(pk__in=lot).select_related("item__plan__batch"))
        roster = Roster(reviewer.study, [_item_of(slot) for slot in found])
        for slot in found:
            if _item_of(slot).case_id not in cases and _may_take(roster, reviewer.pk, slot, source):
                cases.add(_item_of(slot).case_id)
                yield slot


def _lots(
    profile: Profile, slots: QuerySet[Vacancy] | QuerySet[Assignment]
) -> Iterator[Sequence[int]]:
    """The first lot nearly always has something. If not, what is barred is sifted out at once."""
    yield list(slots.values_list("pk", flat=True)[:_LOT])
    rest = slots.values_list("pk", "slot", "item__case", "item__answer_1", "item__answer_2")[_LOT:]
    items = {
        (pk, slot): Item(case_id=case, answer_1_id=one, answer_2_id=two)
        for pk, slot, case, one, two in rest
    }
    if items:
        roster = Roster(profile.member.study, items.values(), profile)
        allowed = [
            pk for (pk, slot), i in items.items() if profile.pk not in roster.barred(i, slot)
        ]
        yield from in_lots(allowed, _LOT)


def _take(reviewer: Member, source: _Source, ids: list[int]) -> int:
    wanted = Q(pk__in=ids)
    if Protocol.stored(reviewer.study.protocol).rates_whole_cases:
        cases = source.slots.filter(wanted, slot=1).values_list("item__case", flat=True)
        wanted |= Q(item__case__in=list(cases), slot=1)
    slots: list[Slot] = list(source.slots.filter(wanted).select_related("item__plan__batch"))
    roster = Roster(reviewer.study, [_item_of(slot) for slot in slots])
    taken, places = 0, {pk: place for place, pk in enumerate(ids)}
    for slot in sorted(slots, key=lambda slot: places.get(slot.pk, len(ids))):
        if _may_take(roster, reviewer.pk, slot, source):
            if isinstance(slot, Assignment):
                roster.note(slot, -1)
                [slot] = vacate(reviewer.study, [slot])
            seat(roster, slot, reviewer.pk)
            taken += 1
    return taken


def _may_take(roster: Roster, taker: int, slot: Slot, source: _Source) -> bool:
    item, number = _item_of(slot), slot.slot or THIRD_SLOT
    eligible = roster.eligible(item, number)
    if taker not in eligible:
        return False
    if number == THIRD_SLOT:
        return True
    if not roster.has_room(taker):
        return False
    holder = slot.reviewer_id if isinstance(slot, Assignment) else None
    if holder and source.levelling:
        worse_match = roster.fit(item, taker) < roster.fit(item, holder)
        if worse_match or roster.loads[holder] <= roster.loads[taker] + 1:
            return False
    thirds = roster.eligible(item, THIRD_SLOT)
    if not roster.protocol.disputable or taker not in thirds:
        return True
    if not source.urgent:
        return len(thirds) > 1 or (
            holder is not None and roster.profiles[holder].member.adjudicates
        )
    # The only third expert who is still around leaves it to anyone else who is.
    return any(map(roster.is_active, thirds - {taker})) or not any(
        roster.is_active(other) and roster.has_room(other) for other in eligible - {taker}
    )


def _item_of(slot: Slot) -> Item:
    return slot.study_item if isinstance(slot, Assignment) else slot.item
