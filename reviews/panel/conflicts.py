"""The key holder's check that each declared conflict reaches the systems that it should."""

from dataclasses import dataclass

from django.db.models import QuerySet

from cases import access, key
from cases.blinding.runs import request_run
from cases.models import Member
from cases.studies.changes import UNLOCKED, record
from reviews.batches.creation import refuse_while_planning
from reviews.models import Assignment
from reviews.panel.profiles import take_back_begun_work
from reviews.staffing.matching import refer_alike
from reviews.staffing.restaffing import ask_recheck
from reviews.staffing.roster import profiles_of


@dataclass(frozen=True)
class Conflict:
    reviewer: str
    declared: str
    systems: list[str]
    institutions: list[str]


def declared_conflicts(actor: Member) -> list[Conflict]:
    names, ties = key.disclose_system_names(actor), key.system_ties(actor.study)
    institutions = set(actor.study.cases.values_list("institution", flat=True))
    return [
        Conflict(
            profile.member.name,
            declared,
            [name for pk, name in names.items() if any(refer_alike(declared, t) for t in ties[pk])],
            sorted(name for name in institutions if refer_alike(declared, name)),
        )
        for profile in profiles_of(actor.study).filter(member__removed_at=None)
        for declared in profile.conflicts
    ]


def skip_notes(actor: Member) -> QuerySet[Assignment]:
    """Skips with a note, the latest first. It may name a system, so nobody else reads it."""
    access.require(actor, access.holds_key, actor.study)
    noted = Assignment.objects.filter(reviewer__study=actor.study).exclude(skip_note="")
    return noted.select_related("reviewer", "item__case").order_by("-shown_at")


def tie_to_system(actor: Member, declared: str, system: int) -> None:
    """From now on, whoever declares this conflict gets none of this system's answers."""
    with access.acting(actor, access.holds_key, actor.study, *UNLOCKED) as study:
        refuse_while_planning(study)
        key.add_affiliation(study, system, declared)
        request_run(study)  # An answer may name it.
        for profile in profiles_of(study):
            if any(refer_alike(conflict, declared) for conflict in profile.conflicts):
                take_back_begun_work(study, profile.member)
                ask_recheck(study, profile)
        record(study, actor, "conflict.tied")
