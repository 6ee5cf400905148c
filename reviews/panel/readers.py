"""Keeping a round's reviewers from the cases whose named answers they have read before."""

from collections.abc import Iterator

from django.db.models import Q

from annotate.audit.models import AuditEntry
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record
from reviews.models import Bar, Profile, Round

CASE_READ = "case.read"
_WITH_EVERY_ANSWER = ("answers", "bundle", "site", "marks")
_READS_REPORTS = Q(coordinates=True) | Q(observes=True) | Q(holds_key=True)


def bar_in_open_rounds() -> None:
    """For the sweep: the earlier study stays open to its readers while a round runs."""
    rounds = Round.objects.filter(study__state__in=UNLOCKED, study__archived_at=None)
    for each in rounds.select_related("study"):
        bar_readers(each.study)


def bar_readers(study: Study) -> None:
    barred = Bar.objects.filter(case__study=study, why=Bar.Why.READ_NAMED)
    if not (due := set(_read(study))) or due <= set(barred.values_list("member", "case")):
        return
    with changing(study.pk) as study:
        due -= set(barred.values_list("member", "case"))
        Bar.objects.bulk_create(
            Bar(member_id=member, case_id=case, why=Bar.Why.READ_NAMED) for member, case in due
        )
        readers = {member for member, _ in due}
        Profile.objects.filter(member__in=readers).update(needs_recheck=True)
        record(study, None, "round.readers_barred", members=sorted(readers))


def _read(study: Study) -> Iterator[tuple[int, int]]:
    """Members of this study, with its cases."""
    if not (Round.objects.filter(study=study).exists() and (kin := _kin(study))):
        return
    members = Member.objects.filter(_READS_REPORTS, study__in=kin)
    readers = list(members.select_related("study"))
    for reviewer in study.members.filter(reviews=True):
        for reader in (each for each in readers if _is_one_person(each, reviewer)):
            cases = study.cases.filter(_shown_to(reader)).values_list("pk", flat=True)
            yield from ((reviewer.pk, case) for case in cases)


def _kin(study: Study) -> set[int]:
    """A baseline may have come down through several rounds, and gone into others beside this."""
    found, new = {study.pk}, {study.pk}
    while new:
        links = Round.objects.filter(Q(study__in=new) | Q(earlier__in=new)).exclude(earlier=None)
        new = {pk for link in links.values_list("study", "earlier") for pk in link} - found
        found |= new
    return found - {study.pk}


def _is_one_person(one: Member, other: Member) -> bool:
    same_address = one.email and one.email.casefold() == other.email.casefold()
    same_name = one.name.casefold() == other.name.casefold()
    return bool(same_name or same_address or (one.user_id and one.user_id == other.user_id))


def _shown_to(reader: Member) -> Q:
    own = AuditEntry.objects.filter(study_id=reader.study_id, member_id=reader.pk)
    exports = own.filter(action="export.made", details__format__in=_WITH_EVERY_ANSWER)
    if reader.holds_key or exports.exists():
        return Q()
    read = set(own.filter(action=CASE_READ).values_list("details__case", flat=True))
    labels = [label for pk, label in reader.study.cases.values_list("pk", "label") if pk in read]
    # A named report quotes the answers that were flagged.
    quoted = Q(in_round__was_quoted=True) if own.filter(details__systems="names").exists() else Q()
    return Q(label__in=labels) | quoted
