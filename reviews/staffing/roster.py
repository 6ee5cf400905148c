"""Who may take which slot. It is a reading of one moment, so a change holds the study's lock."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotate.db.prepared import Prepared, counting
from annotate.grouping import grouped
from cases import key
from cases.membership.members import IMPORTED
from cases.models import Case, Member, Study
from reviews.models import THIRD_SLOT, Assignment, Bar, Item, Objection, Profile
from reviews.protocol.document import Protocol
from reviews.staffing.masking import seen_more
from reviews.staffing.matching import Matcher, Needs
from reviews.staffing.needs import facts_of, facts_of_case, person_of


def profiles_of(study: Study) -> QuerySet[Profile]:
    return Profile.objects.filter(member__study=study).select_related("member__user")


@Prepared
def _panel(study: Study) -> QuerySet[Profile]:
    """Each dispute reads the whole panel under the study's lock, so only what seating needs."""
    member = ("name", "email", "adjudicates", "imported", "rates_unblinded", "removed_at")
    return profiles_of(study).only(
        *("specialties", "languages", "conflicts", "capacity", "consent", "last_active_at"),
        *("training", "paused", "excluded_because", "member__user__email"),
        *(f"member__{name}" for name in member),
    )


def first_loads(study: Study) -> Counter[int]:
    """Each member's first reviews, done or not."""
    return Counter(dict(_first_loads.all(study)))


@Prepared
def _first_loads(study: Study) -> QuerySet[Assignment, Any]:
    firsts = Assignment.objects.filter(reviewer__study=study).live().firsts()
    return firsts.values_list("reviewer").annotate(Count("pk"))


@Prepared
def _backlogs(study: Study) -> QuerySet[Member, Any]:
    """Member by member, by the index. For one grouped count PostgreSQL reads every assignment."""
    waiting = Assignment.objects.filter(reviewer=OuterRef("pk"), state="waiting")
    count = counting(waiting, "reviewer")
    return Member.objects.filter(study=study).order_by().values_list("pk", Subquery(count))


@Prepared
def _bars_on(case: int) -> QuerySet[Bar]:
    return Bar.objects.filter(case=case)


@Prepared
def _opinions_on(*cases: int) -> QuerySet[Assignment, Any]:
    opinions = Assignment.objects.filter(item__case__in=cases).exclude(slot=None)
    return opinions.values_list("item", "item__case", "reviewer")


@Prepared
def _objections_to(*cases: int) -> QuerySet[Objection, Any]:
    objections = Objection.objects.filter(assignment__item__case__in=cases)
    return objections.values_list("assignment__item", "assignment__item__case", "seen_by")


class Roster:
    def __init__(self, study: Study, items: Collection[Item], only: Profile | None = None) -> None:
        self.study, self.protocol = study, Protocol.stored(study.protocol)
        self.profiles = {p.member_id: p for p in ([only] if only else _panel.all(study))}
        self.matcher = Matcher([*map(person_of, self.profiles.values())], key.system_ties(study))
        self._cases = {item.case_id for item in items}
        if len(self._cases) == 1:
            case = next(iter(items)).case
            self._facts, bars = facts_of_case(case, self.protocol), _bars_on.all(case.pk)
            self._seen_more = seen_more([case])
        else:
            self._facts = facts_of(study.cases.filter(pk__in=self._cases), self.protocol)
            bars = list(Bar.objects.filter(case__in=self._cases))
            masked = Case.objects.filter(pk__in=self._cases, masking__gt=0)
            self._seen_more = seen_more(masked.only("study", "group", "masking"))
        self._bars = grouped((bar.case_id, bar) for bar in bars)

    def needs(self, item: Item) -> Needs:
        return self._facts[item.case_id].needs

    def fit(self, item: Item, member: int) -> int:
        return self.matcher.fit(self.needs(item)).get(member, 0)

    def barred(self, item: Item, slot: int | None) -> set[int]:
        facts = self._facts[item.case_id]
        barred = {
            *self.matcher.barred_from_case(facts.needs),
            *self._seen_more.get(item.case_id, ()),
        }
        for answer in item.answer_ids:
            barred |= self.matcher.barred_from_system(facts.systems[answer])
        return barred | {
            bar.member_id
            for bar in self._bars[item.case_id]
            if bar.answer_id in (None, *item.answer_ids)
            and bar.item_id in (None, item.pk)
            and not (slot == THIRD_SLOT and bar.why == Bar.Why.SAW_REVIEWS)
        }

    def may_keep(self, assignment: Assignment) -> bool:
        item, member = assignment.study_item, assignment.reviewer_id
        if assignment.slot == THIRD_SLOT and not self.profiles[member].member.adjudicates:
            return False
        return member not in self.barred(item, assignment.slot)

    def newcomers(self, item: Item) -> set[int]:
        """Those who take work and have not had the item or, by protocol, its case."""
        working = {member for member, profile in self.profiles.items() if profile.takes_work}
        had = self._had[self._circle(item.pk, item.case_id)].elements()
        return working - self.with_namesakes(had)

    def with_namesakes(self, members: Iterable[int]) -> set[int]:
        return {each for member in members for each in (member, *self._namesakes(member))}

    def _namesakes(self, member: int) -> Collection[int]:
        """An imported rater may also be on the panel, and must not settle their own dispute."""
        profile = self.profiles.get(member)
        if profile is None or not profile.member.imported:
            return ()
        return self.matcher.named(profile.member.name.removesuffix(IMPORTED))

    def eligible(self, item: Item, slot: int) -> set[int]:
        """Whether or not they have room."""
        eligible = self.newcomers(item) - self.barred(item, slot)
        if slot == THIRD_SLOT:
            return {member for member in eligible if self.profiles[member].member.adjudicates}
        return eligible - set(item.plan.batch.left_out)

    def is_spent(self, item: Item, slot: int) -> bool:
        """The panel is large enough for the item, but all of it has had it or handed it back."""
        facts = self._facts[item.case_id]
        unfit = {*self.matcher.barred_from_case(facts.needs)}
        for answer in item.answer_ids:
            unfit |= self.matcher.barred_from_system(facts.systems[answer])
        fit = self.staying - unfit
        experts = {member for member in fit if self.profiles[member].member.adjudicates}
        needs_expert = self.protocol.disputable
        if len(fit) < item.reviews + needs_expert or (needs_expert and not experts):
            return False
        had = self.with_namesakes(self._had[self._circle(item.pk, item.case_id)].elements())
        return not (experts if slot == THIRD_SLOT else fit) - had - self.barred(item, slot)

    def has_room(self, member: int) -> bool:
        capacity = self.profiles[member].capacity
        return capacity is None or self.loads[member] < capacity

    def is_active(self, member: int) -> bool:
        last = self.profiles[member].last_active_at
        return last is not None and timezone.now() - last < self.protocol.absence

    def note(self, assignment: Assignment, change: int) -> None:
        """Take account of an assignment that was just made (+1) or deleted (-1)."""
        item = assignment.study_item
        self._had[self._circle(item.pk, item.case_id)][assignment.reviewer_id] += change
        self.backlogs[assignment.reviewer_id] += change
        if assignment.slot != THIRD_SLOT:
            self.loads[assignment.reviewer_id] += change

    @cached_property
    def staying(self) -> set[int]:
        """The blind panel, with those who are paused."""
        panel = self.profiles.items()
        return {m for m, p in panel if not (p.has_left or p.member.rates_unblinded)}

    @cached_property
    def loads(self) -> Counter[int]:
        return first_loads(self.study)

    @cached_property
    def backlogs(self) -> Counter[int]:
        return Counter(dict(_backlogs.all(self.study)))

    @cached_property
    def _had(self) -> dict[int, Counter[int]]:
        had: dict[int, Counter[int]] = defaultdict(Counter)
        if len(self._cases) == 1:
            rows = [*_opinions_on.all(*self._cases), *_objections_to.all(*self._cases)]
        else:
            rows = [*_opinions_on(*self._cases), *_objections_to(*self._cases)]
        for item, case, member in rows:
            had[self._circle(item, case)][member] += 1
        return had

    def _circle(self, item: int, case: int) -> int:
        return case if self.protocol.planning.same_case == "never" else item
