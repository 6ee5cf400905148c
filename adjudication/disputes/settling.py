"""Bringing an item's dispute and verdicts into line with its reviews, whatever has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from adjudication.disputes.rules import (
    Grounds,
    Ruling,
    escalating,
    grounds_for_dispute,
    left_open,
    settle,
    unanswerable,
)
from adjudication.models import Decision, Dispute, Verdict
from annotate.db.prepared import Prepared, save_fields, save_new
from annotate.grouping import grouped
from cases.models import Study
from cases.studies.changes import record
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import Ratings
from reviews.models import THIRD_SLOT, Assignment, Item, Review, Vacancy
from reviews.recording.revisions import ratings_of
from reviews.staffing.restaffing import ask_recheck, in_lots
from reviews.staffing.slots import cancel, chance_for, fill, search_again

_FIRST = Assignment.Purpose.FIRST
_GIVEN = (Assignment.State.SUBMITTED, Assignment.State.DECIDING)


@dataclass(frozen=True)
class Opinions:
    form: FormDefinition
    firsts: list[Ratings]
    third: Ratings | None
    counted: list[Assignment]  # by slot, so a third expert's comes last
    # Blind reviews that count in no verdict, but flag escalating harm: a repeat, one that came
    # after its slot had moved, or an excluded reviewer's.
    flags: dict[Assignment, Ratings]
    experts: list[Assignment]  # Whoever holds the third slot or has left it, with a review or not.

    @property
    def flagged(self) -> list[Ratings]:
        return list(self.flags.values())

    def review_ids(self) -> list[int]:
        reviews = Review.objects.filter(assignment__in=[*self.counted, *self.flags]).order_by("pk")
        return list(reviews.values_list("pk", flat=True))


@Prepared
def _assignments(item: Item) -> QuerySet[Assignment]:
    blind = item.assignments.without_unblinded().without_withdrawn_imports()
    marked = blind.annotate(excluded=F("reviewer__profile__excluded_because"))
    return marked.select_related("form").order_by("slot", "pk")


@Prepared
def _dispute(item: Item) -> QuerySet[Dispute]:
    return Dispute.objects.filter(item=item)


@Prepared
def _verdicts(item: Item) -> QuerySet[Verdict]:
    return item.verdicts.all()


@Prepared
def _with_plan(item: Item) -> QuerySet[Item]:
    return Item.objects.filter(pk=item.pk).select_related("plan__batch", "case")


def opinions_on(item: Item) -> Opinions | None:
    """None while a first review is missing."""
    every = _assignments.all(item)
    given = [each for each in every if each.slot and each.state in _GIVEN]
    if sum(each.purpose == _FIRST and not each.displaced for each in given) < item.reviews:
        return None
    counted = [each for each in given if not vars(each)["excluded"]]
    if not counted or counted[0].slot == THIRD_SLOT:
        return None
    form, ratings = counted[0].shown_form, ratings_of(item)
    firsts = [ratings[each.pk] for each in counted if each.slot != THIRD_SLOT]
    third = ratings[counted[-1].pk] if counted[-1].slot == THIRD_SLOT else None
    others = (each for each in every if each.pk in ratings and each not in counted)
    flags = {each: ratings[each.pk] for each in others if escalating(form, ratings[each.pk])}
    experts = [each for each in every if each.slot == THIRD_SLOT and not each.displaced]
    return Opinions(form, firsts, third, counted, flags, experts)


def reconsider(study: Study, item: Item) -> None:
    """The caller holds the study's lock."""
    if (opinions := opinions_on(item)) is None:
        return
    others = [*opinions.flagged, opinions.third or {}]
    grounds = grounds_for_dispute(opinions.form, opinions.firsts, others)
    calls_two = item.reviews == 1 and bool(study.protocol.get("design"))
    had_finished, dispute = _verdicts.exists(item), _dispute.first(item)
    if opinions.third is not None:
        expert = opinions.counted[-1]
        rulings = _with_third_expert(opinions, opinions.third)
        if (had_finished or not dispute) and not rulings:  # Called back, they may have left.
            ask_recheck(study, expert.reviewer.profile)
        # After a correction there may be no grounds left; those that called the expert then stand.
        changes = asdict(grounds) if grounds else {}
        dispute = dispute or _open_dispute(study, item, grounds)
        _change(dispute, settled_at=timezone.now() if rulings else None, **changes)
    elif grounds:
        rulings = []
        if dispute:
            _change(dispute, **asdict(grounds))
        else:
            _open_dispute(study, item, grounds)
            if opinions.experts:
                item.vacancies.filter(slot=THIRD_SLOT).delete()
        if calls_two:
            _call_second_and_third(study, len(opinions.firsts), *_with_plan.all(item))
        elif not dispute and all(each.state == each.State.WITHDRAWN for each in opinions.experts):
            fill(study, [_third_seat(study, *_with_plan.all(item))])
    else:
        rulings = settle(opinions.form, opinions.firsts)
        if dispute or opinions.experts:
            Dispute.objects.filter(item=item).delete()
            cancel(item.assignments.in_slots().filter(slot=THIRD_SLOT))
            item.vacancies.all().delete()
        if calls_two and any(q.escalate_from for q in opinions.form.questions):
            cancel(item.assignments.to_do().filter(purpose=Assignment.Purpose.SECOND))
            item.vacancies.all().delete()
    if had_finished:
        item.verdicts.all().delete()
    for ruling in rulings:
        save_new(Verdict(item_id=item.pk, **vars(ruling)))
    if rulings:
        record(study, None, "item.settled", item=item.pk)


def _call_second_and_third(study: Study, given: int, item: Item) -> None:
    """One after the other, so that the third expert has both reviews to read."""
    taken = {
        *item.assignments.in_slots().values_list("slot", flat=True),
        *item.vacancies.values_list("slot", flat=True),
    }
    if 2 not in taken:
        first = item.assignments.in_slots().get(slot=1)
        other_side = item.answer_2_id is not None and not first.swapped
        fill(study, [save_new(Vacancy(item=item, slot=2, swapped=other_side))])
    elif given > 1 and THIRD_SLOT not in taken:
        fill(study, [_third_seat(study, item)])


def reconsider_after(study: Study, assignment: Assignment) -> None:
    """Its review has changed. A pilot's key holder is not blind, so theirs moves nothing."""
    if assignment.purpose != Assignment.Purpose.UNBLINDED:
        for item in Item.objects.filter(pk=assignment.item_id or 0, voided=""):
            reconsider(study, item)


def unsettle(items: Sequence[Item]) -> None:
    """Before these lose or regain a review. A third opinion that is begun or given is kept."""
    for lot in in_lots(items):
        Verdict.objects.filter(item__in=lot).delete()
        Dispute.objects.filter(item__in=lot).delete()
        Vacancy.objects.filter(item__in=lot, slot=THIRD_SLOT).delete()
        thirds = Assignment.objects.filter(item__in=lot, slot=THIRD_SLOT)
        thirds.unbegun().delete()
        thirds.filter(state=Assignment.State.DECIDING).update(state=Assignment.State.SUBMITTED)


def reconsider_all(study: Study, items: Sequence[Item]) -> None:
    """The same for many items that have all their first reviews.

    Those that have nothing else, and were never compared before, take a few queries a lot.
    """
    for lot in in_lots(items):
        plain = Q(purpose="first", state="submitted", reviewer__profile__excluded_because="")
        compared = {
            *Assignment.objects.filter(item__in=lot).exclude(plain).values_list("item", flat=True),
            *Verdict.objects.filter(item__in=lot).values_list("item", flat=True),
            *Dispute.objects.filter(item__in=lot).values_list("item", flat=True),
        }
        for item in lot:
            if item.pk in compared:
                reconsider(study, item)
        _compare_new(study, {item.pk: item for item in lot if item.pk not in compared})
    search_again(study)  # Seating third experts is slow, so a task does it, a few at a time.


def _compare_new(study: Study, items: Mapping[int, Item]) -> None:
    assignments = Assignment.objects.counted().firsts().filter(item__in=items)
    ratings = ratings_of(assignments)
    rows = assignments.prefetch_related("form", "item__case", "reviewer__study")
    by_item = grouped((each.study_item.pk, each) for each in rows.order_by("item", "slot"))
    verdicts = []
    for pk, counted in by_item.items():
        form, firsts = counted[0].shown_form, [ratings[each.pk] for each in counted]
        if grounds := grounds_for_dispute(form, firsts):
            _open_dispute(study, items[pk], grounds)
            _third_seat(study, items[pk])
        else:
            verdicts += [Verdict(item_id=pk, **vars(ruling)) for ruling in settle(form, firsts)]
    Verdict.objects.bulk_create(verdicts)
    if verdicts:
        record(study, None, "items.settled", items=sorted({each.item_id for each in verdicts}))


def _change(dispute: Dispute, **values: object) -> None:
    vars(dispute).update(values)
    save_fields(dispute, *values)


def _open_dispute(study: Study, item: Item, grounds: Grounds) -> Dispute:
    dispute = save_new(Dispute(item_id=item.pk, **vars(grounds)))
    record(study, None, "dispute.opened", dispute=dispute.pk)
    return dispute


def _third_seat(study: Study, item: Item) -> Vacancy:
    swapped = item.answer_2_id is not None and chance_for(study, item, "side").random() < 0.5
    return save_new(Vacancy(item=item, slot=THIRD_SLOT, swapped=swapped))


def _with_third_expert(opinions: Opinions, third: Ratings) -> list[Ruling]:
    """No rulings while the second stage is still to come."""
    form, firsts, expert = opinions.form, opinions.firsts, opinions.counted[-1]
    rulings = []
    if not left_open(form, firsts, third, opinions.flagged):
        rulings = settle(form, firsts, third)
    elif decision := _standing_decision(opinions):
        final = {(name, target): value for name, target, value in decision.values or ()}
        rulings = (
            settle(form, firsts, third, final, opinions.flagged) if final else unanswerable(form)
        )
    expert.state = Assignment.State.SUBMITTED if rulings else Assignment.State.DECIDING
    save_fields(expert, "state")
    return rulings


def _standing_decision(opinions: Opinions) -> Decision | None:
    """The latest that weighed just these reviews."""
    if not (made := list(opinions.counted[-1].decisions.order_by("-pk"))):
        return None
    reviews = opinions.review_ids()
    return next((decision for decision in made if decision.reviews == reviews), None)
