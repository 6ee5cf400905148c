"""What keeps an open study from finishing, other than reviewers who are at work, and the remedy."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Count, QuerySet

from annotate.wording import counted
from cases.models import Answer, Study
from reviews.batches.creation import pending_plan
from reviews.batches.preview import gaps_in
from reviews.batches.stock import Stock
from reviews.models import Assignment, Guess, Plan
from reviews.objections.routing import (
    can_be_heard,
    pending_objections,
    roster_for,
    rulers,
    upheld_against_form,
)
from reviews.protocol.document import Protocol
from reviews.staffing.restaffing import open_vacancies
from reviews.staffing.roster import Roster
from reviews.staffing.slots import SPENT
from reviews.staffing.takeover import count_takeable, stalled_work

_NAMED = 5
_LOOKED_AT = 200  # of the stalled slots, to see whether a colleague may take them


@dataclass(frozen=True)
class Blocker:
    what: str
    remedy: str
    page: Literal["panel", "batch", "new_batch", "held", "protocol"]
    batch: int | None = None


def blockers_of(
    study: Study, stock: Stock, undrawn: dict[int, int], *, with_names: bool
) -> list[Blocker]:
    if study.state != Study.State.OPEN:
        return []
    blockers = [
        Blocker(f"{counted(gap.slots, 'review')} cannot be staffed.", gap.remedy, "panel")
        for gap in gaps_in(open_vacancies(study).exclude(remedy__in=["", SPENT]))
    ]
    blockers += _objections(study) + _people(study, with_names)
    if not stock.to_come:
        blockers += _guesses(study, undrawn)
    if upheld := upheld_against_form(study).count():
        what = f"An adjudicator has upheld {counted(upheld, 'objection')} to the form."
        blockers.append(Blocker(what, "Consider an amendment.", "protocol"))
    plan = pending_plan(study)
    if plan and plan.state == Plan.State.READY:
        what = f"The plan for batch {plan.batch.number} is ready, and reviewers do not have it yet."
        blockers.append(Blocker(what, "Check it and release it.", "batch", plan.batch.number))
    blockers += [
        Blocker(f"Batch {number} is paused.", "Resume it.", "batch", number)
        for number in study.batches.filter(paused=True).values_list("number", flat=True)
    ]
    if stock.held:
        what = f"Held for the key holder: {counted(stock.held, 'case')}."
        blockers.append(Blocker(what, "The key holder checks the held answers.", "held"))
    if (
        recalled := Answer.objects.filter(case__study=study, recalled=True)
        .exclude(planned=None)
        .count()
    ):
        what = f"Items wait for {counted(recalled, 'answer')} that blinding has held again."
        blockers.append(Blocker(what, "The key holder checks the held answers.", "held"))
    if stock.ready and not (plan or study.protocol.get("design")) and not _awaited(study).exists():
        blockers.append(_idle(study, counted(len(stock.ready), "case")))
    return blockers


def _idle(study: Study, cases: str) -> Blocker:
    if Protocol.stored(study.protocol).planning.first_reviews == "imported":
        # Answers that are in a batch take no imported ratings.
        what = f"No ratings have been imported for {cases}. The key holder can import them."
        return Blocker(what, "Or make a batch, for the panel to rate them instead.", "new_batch")
    what = f"Reviewers have nothing to do, with {cases} to go."
    return Blocker(what, "Make a new batch.", "new_batch")


def _awaited(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.to_do().without_unblinded().filter(item__plan__batch__study=study)


def _objections(study: Study) -> list[Blocker]:
    if not (objections := list(pending_objections(study))):
        return []
    roster = roster_for(study, objections)
    hearable = (each for each in objections if can_be_heard(roster, each))
    unheard = sum(not any(map(roster.is_active, rulers(roster, each))) for each in hearable)
    count = counted(unheard, "objection")
    what = f"{count} cannot be ruled on: whoever could is away."
    return (
        [Blocker(what, "Remind them, or invite another adjudicator.", "panel")] if unheard else []
    )


def _people(study: Study, with_names: bool) -> list[Blocker]:
    roster = Roster(study, [])
    to_do = _awaited(study).filter(item__plan__batch__paused=False)
    held = dict(to_do.values_list("reviewer").annotate(Count("pk")))
    stalled = set(stalled_work(study).values_list("reviewer", flat=True).distinct())
    with_slots = set(to_do.exclude(slot=None).values_list("reviewer", flat=True).distinct())
    away = [
        profile.member
        for member, profile in roster.profiles.items()
        if member in held
        and not profile.has_left
        and (
            member in stalled
            or profile.paused
            or not (member in with_slots or roster.is_active(member))
        )
    ]
    if not away:
        return []
    who = counted(len(away), "reviewer")
    if with_names and len(away) <= _NAMED:
        who = ", ".join(member.name for member in away)
    work = sum(held[member.pk] for member in away)
    what = f"Held by someone who is absent or paused: {counted(work, 'review')} ({who})."
    slots = list(stalled_work(study).select_related("item__plan__batch")[:_LOOKED_AT])
    takeable, own = count_takeable(study, slots), "Remind, resume or remove the reviewer"
    if takeable == work:
        remedy = "Colleagues take these over when they run out of work."
    elif takeable:
        remedy = f"Colleagues take some over when they run out of work. {own} for the rest."
    else:
        remedy = f"No colleague may take these over. {own}{', or invite another' * bool(slots)}."
    return [Blocker(what, remedy, "panel")]


def _guesses(study: Study, undrawn: dict[int, int]) -> list[Blocker]:
    if _awaited(study).exists():
        return []
    roster = Roster(study, [])
    away = [
        profile.member
        for member, profile in roster.profiles.items()
        if not profile.has_left and (profile.paused or not roster.is_active(member))
    ]
    unmade = Guess.objects.filter(reviewer__in=away, made_at=None).count()
    if not (owing := unmade + sum(undrawn.get(member.pk, 0) for member in away)):
        return []
    what = f"Blind guesses owed by someone who is absent or paused: {owing:,}."
    return [Blocker(what, "Remind or remove the reviewer, or lock the study early.", "panel")]
