"""Taking back an import of ratings or of a judge's verdicts, until the lock."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import F

from adjudication.disputes.exclusions import refill_if_bare
from adjudication.disputes.rulings import void
from adjudication.disputes.settling import reconsider, unsettle
from adjudication.external.imported.storing import count_cases
from adjudication.external.judges.importing import imported_judges
from annotate.audit.models import AuditEntry
from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from annotate.wording import counted
from cases import access
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record, stated
from reviews.models import Assignment, Item, PlannedAnswer, Review
from reviews.staffing.restaffing import in_lots
from reviews.staffing.slots import search_again

_RATINGS, _JUDGE = "ratings.imported", "judge.imported"


@dataclass(frozen=True)
class Import:
    number: int  # from 1, in the order of the trail
    at: datetime
    what: str
    entry: AuditEntry


def imports_of(study: Study, actor: Member | None) -> list[Import]:
    """Those that stand. What a judge said when the study itself asked came from no file."""
    access.require(actor, access.holds_key, study)
    trail = trail_of(study.pk)
    withdrawals = trail.filter(action__in=["ratings.withdrawn", "judge.withdrawn"])
    gone = {entry.details["import"] for entry in withdrawals}
    judges = {judge.pk: judge for judge in imported_judges(study)}
    found = []
    for number, entry in enumerate(trail.filter(action__in=[_RATINGS, _JUDGE]), 1):
        said = entry.details
        if number in gone:
            continue
        if entry.action == _RATINGS:
            what = f"{counted(said['reviews'], 'review')} of {counted(said['items'], 'item')}"
            what += f", and {counted(said['flags'], 'flag')} of harm" if "flags" in said else ""
            found.append(Import(number, entry.at, what, entry))
        elif judge := judges.get(said["judge"]):
            what = f"{counted(said['verdicts'], 'verdict')} of {judge.name} {judge.version}"
            found.append(Import(number, entry.at, what, entry))
    return found


def withdraw_import(study: Study, actor: Member | None, number: int, reason: str) -> str:
    """The report says so, with the reason. Returns what was done."""
    access.require(actor, access.holds_key, study)
    reason = stated(reason, "withdrawing the import")
    with changing(study.pk, *UNLOCKED) as study:
        found = next((each for each in imports_of(study, actor) if each.number == number), None)
        if found is None:
            raise Refusal(f"The study has no import {number}, or it has been withdrawn.")
        said, details = found.entry.details, {"import": number, "reason": reason}
        if found.entry.action == _JUDGE:
            record(study, actor, "judge.withdrawn", count=said["verdicts"], **details)
            study.judges.filter(pk=said["judge"]).delete()
        else:
            record(study, actor, "ratings.withdrawn", count=said["reviews"], **details)
            _withdraw_reviews(study, found.entry)
    return f"Withdrew {found.what}."


def _withdraw_reviews(study: Study, imported: AuditEntry) -> None:
    """They are kept, and count nowhere. Their entries follow the previous import's."""
    earlier = trail_of(study.pk).filter(number__lt=imported.number)
    last = earlier.filter(action=_RATINGS).order_by("number").last()
    own = earlier.filter(action="review.imported", number__gt=last.number if last else 0)
    items: dict[int, Item] = {}
    for lot in in_lots([entry.details["review"] for entry in own]):
        for review in Review.objects.filter(pk__in=lot).select_related("assignment__item"):
            assignment, item = review.assignment, review.assignment.study_item
            Assignment.objects.filter(pk=assignment.pk).update(state="withdrawn", submitted_at=None)
            if assignment.purpose == "first" and not (item.voided or assignment.displaced):
                Item.objects.filter(pk=item.pk).update(reviews=F("reviews") - 1)
            items[item.pk] = item
    standing = [item for item in items.values() if not item.voided]
    unsettle(standing)
    for item in standing:
        item.refresh_from_db()
        if item.reviews:
            refill_if_bare(item)
            reconsider(study, item)
        else:
            void(study, item, Item.Voided.WITHDRAWN)
    in_use = Item.objects.filter(plan__batch__study=study).exclude(voided=Item.Voided.WITHDRAWN)
    planned = PlannedAnswer.objects.filter(plan__batch__study=study, plan__imported=True)
    for side in ("answer_1", "answer_2"):
        planned = planned.exclude(answer__in=in_use.exclude(**{side: None}).values(side))
    planned.delete()
    count_cases(study)
    search_again(study)
