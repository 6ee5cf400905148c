"""Profiles and cases, read into the plain values that matching compares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotate.grouping import grouped
from cases import key
from cases.models import Case
from reviews.models import Profile
from reviews.protocol.document import Protocol
from reviews.staffing.matching import Needs, Person

_MATCHED = (
    *("pk", "specialty", "language", "specialty_required", "language_required"),
    *("institution", "authors"),
)


@dataclass(frozen=True)
class CaseFacts:
    needs: Needs
    systems: dict[int, int]  # by answer, in the order of the systems


def person_of(profile: Profile) -> Person:
    member = profile.member
    emails = [member.email, member.user.email if member.user else None]
    return Person(
        member.pk,
        member.name,
        [email for email in emails if email],
        profile.specialties,
        profile.languages,
        profile.conflicts,
    )


def facts_of(cases: QuerySet[Case], protocol: Protocol) -> dict[int, CaseFacts]:
    """In the study's order of cases."""
    in_order = cases.order_by("number").values_list(*_MATCHED, named=True)
    return _facts(in_order, key.provenance(cases), protocol)


def facts_of_case(case: Case, protocol: Protocol) -> dict[int, CaseFacts]:
    return _facts([case], key.provenance_of_case(case.pk), protocol)


def _facts(
    cases: Iterable[Any], provenance: Iterable[key.Provenance], protocol: Protocol
) -> dict[int, CaseFacts]:
    sources = grouped((source.case, source) for source in provenance)
    required = protocol.panel.require
    return {
        case.pk: CaseFacts(
            Needs(
                case.specialty,
                case.language,
                case.specialty_required or "specialty" in required,
                case.language_required or "language" in required,
                case.institution,
                (*case.authors, *(source.author for source in sources[case.pk] if source.author)),
                tuple(source.system for source in sources[case.pk]),
            ),
            {source.answer: source.system for source in sources[case.pk]},
        )
        for case in cases
    }
