"""Nobody sees a case with less masked before they rate it with more.

A fuller level waits until the sparser ones of its group have their first reviews. So when one of
those needs a third expert, nobody has seen more yet. The wait follows from how far the others are,
and never from what they said.
"""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.db.prepared import Prepared
from annotate.grouping import grouped
from cases.models import Case, Member
from reviews.models import Assignment, Objection


def has_sparser_level(case: Case) -> bool:
    return (_sparsest.first(case.study_id or 0, case.group) or 0) > case.masking


@Prepared
def _sparsest(study: int, group: str) -> QuerySet[Case, int]:
    kin = Case.objects.filter(study=study, group=group)
    return kin.order_by("-masking").values_list("masking", flat=True)


def sparser_level_to_come(reviewer: Member) -> Exists:
    """For a filter on this reviewer's assignments."""
    sparser = Case.objects.filter(
        study=OuterRef(OuterRef("item__case__study")),
        group=OuterRef(OuterRef("item__case__group")),
        masking__gt=OuterRef(OuterRef("item__case__masking")),
    )
    unfinished = Assignment.objects.to_do().exclude(slot=None).filter(item__case__in=sparser)
    return Exists(unfinished.filter(Q(purpose=Assignment.Purpose.FIRST) | Q(reviewer=reviewer)))


def seen_more(cases: Collection[Case]) -> dict[int, set[int]]:
    """By case: the members who have been shown a fuller level in its group."""
    if not (masked := [case for case in cases if case.masking]):
        return {}
    kin = Case.objects.filter(study=masked[0].study_id, group__in={c.group for c in masked})
    opened = Assignment.objects.filter(item__case__in=kin).exclude(opened_at=None)
    heard = Objection.objects.filter(assignment__item__case__in=kin).exclude(seen_by=None)
    its = "assignment__item__case__"
    rows = (
        *opened.values_list("item__case__group", "item__case__masking", "reviewer"),
        *heard.values_list(f"{its}group", f"{its}masking", "seen_by"),
    )
    shown = grouped((group, (level, member)) for group, level, member in rows)
    return {
        case.pk: {member for level, member in shown[case.group] if level < case.masking}
        for case in masked
    }
