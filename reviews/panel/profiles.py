from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from zoneinfo import available_timezones

from django.db.models import QuerySet
from django.utils import timezone

from annotate.audit.chain import sha256
from annotate.db.prepared import Prepared
from annotate.errors import Refusal, or_not_found
from cases import access
from cases.material.languages import language_name
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record
from reviews.forms.wording import N_
from reviews.models import Assignment, Bar, Profile
from reviews.panel.readers import bar_readers
from reviews.protocol.document import Protocol
from reviews.staffing.fatigue import break_due
from reviews.staffing.matching import Matcher, terms
from reviews.staffing.needs import person_of
from reviews.staffing.restaffing import ask_recheck
from reviews.staffing.roster import profiles_of
from reviews.staffing.slots import vacate

MAX_CONFLICTS = 100


@dataclass(frozen=True)
class Background:
    profession: str = ""
    specialties: Sequence[str] = ()
    years_in_practice: int | None = None
    country: str = ""
    languages: Sequence[str] = ()
    time_zone: str = ""

    @classmethod
    def of(cls, profile: Profile) -> "Background":
        return cls(*(getattr(profile, field.name) for field in fields(cls)))


def profile_of(reviewer: Member) -> Profile:
    """As it is now. Someone who has been removed has none."""
    return or_not_found(_present.first(reviewer.study, reviewer.pk))


@Prepared
def _present(study: Study, member: int) -> QuerySet[Profile]:
    return profiles_of(study).filter(pk=member, member__removed_at=None)


@contextmanager
def changing_profile(reviewer: Member) -> Iterator[tuple[Study, Profile]]:
    """Save the profile afterwards, and have the reviewer's work checked against it."""
    with changing(reviewer.study_id, *UNLOCKED) as study:
        profile = profile_of(reviewer)
        yield study, profile
        profile.save()
        ask_recheck(study, profile)


def has_consented(profile: Profile, protocol: Protocol) -> bool:
    return profile.consent == protocol.panel.consent


def consent_digest(protocol: Protocol) -> str:
    return sha256(protocol.panel.consent)


def give_consent(reviewer: Member, digest: str) -> None:
    """`digest` is that of the text which they were shown."""
    with changing(reviewer.study_id, *UNLOCKED) as study:
        protocol = Protocol.stored(study.protocol)
        text = protocol.panel.consent
        if digest != consent_digest(protocol):
            raise Refusal(N_("The consent text has just been changed. Please read it again."))
        profile = profile_of(reviewer)
        if profile.consent != text:
            profile.change(consent=text, last_active_at=timezone.now())
            record(study, reviewer, "consent.given", amendments=study.amendments.count())
            bar_readers(study)  # They may have come with an account that is known.


def set_background(
    reviewer: Member, actor: Member | None, given: Background, new_conflicts: Sequence[str] = ()
) -> None:
    """Conflicts can only be added: taking one back would show which answers it had hidden."""
    if actor != reviewer:
        access.require(actor, access.coordinates, reviewer.study)
    if given.time_zone and given.time_zone not in available_timezones():
        raise Refusal(f"{given.time_zone} is not a time zone.")
    with changing_profile(reviewer) as (study, profile):
        rest = break_due(profile, Protocol.stored(study.protocol).breaks)
        if given.time_zone != profile.time_zone and rest and rest.ends_the_day:
            raise Refusal(
                N_("Today’s limit has been reached. The time zone can be changed after that break.")
            )
        vars(profile).update(vars(given))
        profile.specialties = list(given.specialties)
        profile.languages = list(dict.fromkeys(map(language_name, given.languages)))
        if added := [conflict for conflict in new_conflicts if conflict not in profile.conflicts]:
            profile.conflicts += added
            if len(profile.conflicts) > MAX_CONFLICTS:
                raise Refusal(f"A reviewer can declare at most {MAX_CONFLICTS} conflicts.")
            take_back_begun_work(study, reviewer)
        record(study, actor, "profile.changed", member=reviewer.pk)


def adopt_zone(reviewer: Member, zone: str) -> None:
    """Their device's, if they have chosen none. It never brings a new day before its time."""
    if profile_of(reviewer).time_zone or reviewer.study.state not in UNLOCKED:
        return
    with changing(reviewer.study_id) as study:
        profile = profile_of(reviewer)
        rest = break_due(profile, Protocol.stored(study.protocol).breaks)
        if not (profile.time_zone or (rest and rest.ends_the_day)):
            profile.change(time_zone=zone)


def begun_work(reviewer: Member) -> QuerySet[Assignment]:
    """What a new conflict takes back, apart from open training."""
    begun = reviewer.assignments.to_do().exclude(opened_at=None)
    return begun.exclude(attempt__use__in=["practice", "test"])


def take_back_begun_work(study: Study, reviewer: Member) -> None:
    """Whether or not a new conflict touches it, or its going would tell who wrote it."""
    if ending := list(begun_work(reviewer)):
        vacate(study, ending)
    hearing = reviewer.rulings.filter(outcome="").exclude(assignment__item=None)
    for case in hearing.values_list("assignment__item__case", flat=True):
        reviewer.bars.create(case_id=case, why=Bar.Why.SKIPPED)
    hearing.update(adjudicator=None, taken_up_at=None)


def asked_for(study: Study) -> tuple[list[str], list[str]]:
    """The specialties and the languages that the study's cases name."""
    specialties = study.cases.values_list("specialty", flat=True).distinct()
    languages = study.cases.exclude(language="").values_list("language", flat=True).distinct()
    spellings = {term.casefold(): term for listed in specialties for term in terms(listed)}
    return sorted(spellings.values(), key=str.casefold), sorted(languages)


def unmet_wishes(study: Study) -> list[str]:
    """Those of them that nobody has, which may be a matter of spelling."""
    matcher = Matcher([person_of(p) for p in profiles_of(study) if not p.has_left], {})
    specialties, languages = asked_for(study)
    return [
        *(wanted for wanted in specialties if not matcher.with_specialty(wanted)),
        *(wanted for wanted in languages if not matcher.with_language(wanted)),
    ]
