"""Erasing who a departing person is. Their reviews stay, under the pseudonym that they had."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import count

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Lower

from adjudication.models import StoredReport
from annotate.accounts.credentials import delete_account
from annotate.accounts.models import LinkRequest, User
from annotate.errors import NotFound, Refusal
from cases import access
from cases.membership.members import IMPORTED
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record
from reviews.models import Plan, Profile
from reviews.panel import standing
from reviews.panel.profiles import Background
from reviews.staffing.matching import Matcher, Person
from reviews.staffing.needs import person_of
from reviews.staffing.roster import profiles_of


@dataclass(frozen=True)
class Traces:
    """Where one person is known, as far as the actor's rights reach."""

    members: Sequence[Member]
    accounts: list[User]  # those that nothing else would be left of


def traces_of(member: Member, actor: Member | None) -> Traces:
    access.require(actor, access.coordinates, member.study)
    if standing.is_erased(member):
        raise Refusal(f"{member.name} has already been erased.")
    own = Q(pk=member.pk) | Q(user=member.user) if member.user else Q(pk=member.pk)
    return _traces(own, {member.email, member.user.email if member.user else None}, actor)


def traces_at(address: str) -> Traces:
    """For the command line, which also reaches an account that is in no study."""
    found = _traces(Q(user__email=address.lower()), {address}, None)
    accounts = {*found.accounts, *User.objects.filter(email=address.lower())}
    if not (found.members or accounts):
        raise NotFound(f"No account and no member has the address {address}.")
    return Traces(found.members, list(accounts))


def erase(traces: Traces, actor: Member | None) -> None:
    """In a study of any state. Those who are still in one are removed from it first."""
    with transaction.atomic(), ExitStack() as locks:
        # Always in one order, so that two erasures cannot deadlock.
        studies = sorted({member.study_id for member in traces.members})
        locked = {pk: locks.enter_context(changing(pk)) for pk in studies}
        members = list(Member.objects.filter(pk__in=[member.pk for member in traces.members]))
        actors = {pk: _acting_in(study, actor) for pk, study in locked.items()}
        for member in members:
            _check(locked[member.study_id], member, actors[member.study_id], members)
        addresses = [*(m.email.lower() for m in members), *(a.email for a in traces.accounts)]
        LinkRequest.objects.filter(address__in=addresses).delete()
        for member in members:
            if not standing.is_erased(member):
                _erase_member(locked[member.study_id], member, actors[member.study_id])
        for account in traces.accounts:
            if not account.memberships.exists():  # It may have joined a study meanwhile.
                delete_account(account)


def may_erase(actor: Member | None, member: Member) -> bool:
    """A page cannot leave a study without a coordinator, or without whoever can unblind it."""
    return actor is None or not (member == actor or member.holds_key)


def _traces(own: Q, addresses: set[str | None], actor: Member | None) -> Traces:
    reach = Member.objects.annotate(address=Lower("email")).select_related("study", "user")
    if actor:
        also = access.memberships(actor.user).filter(coordinates=True) if actor.user else []
        reach = reach.filter(study__in=[each.study_id for each in (actor, *also)])
    known = {*addresses, *reach.filter(own).values_list("email", flat=True)}
    # By address too: an invitation may never have been taken up, or have made a second account.
    members = list(reach.filter(own | Q(address__in=[each.lower() for each in known if each])))
    accounts = {member.user for member in members if member.user}
    members = list(reach.filter(Q(pk__in=[each.pk for each in members]) | Q(user__in=accounts)))
    for member in list(members):
        namesakes = reach.filter(study=member.study, name__iexact=member.name + IMPORTED)
        members += namesakes.filter(imported=True)
    gone = [member.pk for member in members]
    return Traces(members, [a for a in accounts if not a.memberships.exclude(pk__in=gone).exists()])


def _acting_in(study: Study, actor: Member | None) -> Member | None:
    if actor is None or actor.user is None or actor.study_id == study.pk:
        access.require(actor, access.coordinates, study)
        return actor
    return access.member_of(actor.user, study.slug, access.coordinates)


def _check(study: Study, member: Member, actor: Member | None, leaving: list[Member]) -> None:
    if not may_erase(actor, member):
        raise Refusal(
            f"In “{study.title}”, {member.name} holds the key or is you. Whoever runs the server "
            "can erase them with `annotate erase`."
        )
    # A plan that is made again after a crash must come out the same.
    if Plan.objects.filter(batch__study=study, state=Plan.State.PLANNING).exists():
        raise Refusal(f"A batch of “{study.title}” is being planned. Try again in a minute.")
    if member.imported and study.state in UNLOCKED:
        staying = profiles_of(study).filter(member__imported=False, member__removed_at=None)
        people = [person_of(profile) for profile in staying.exclude(member__in=leaving)]
        if Matcher(people, {}).named(member.name.removesuffix(IMPORTED)):
            raise Refusal(
                f"The name of {member.name} keeps a namesake on the panel from settling their own "
                "disputes. Remove that reviewer first, or wait until the study is locked."
            )


def _erase_member(study: Study, member: Member, actor: Member | None) -> None:
    if not (member.removed_at or member.imported):
        standing.end_access(study, member, actor)
    name = _placeholder(study) + IMPORTED * member.imported
    member.change(name=name, user=None, email="", invitation_mail="")
    member.links.all().delete()
    member.assignments.exclude(skip_note="").update(skip_note="")
    Profile.objects.filter(member=member).update(**asdict(Background()), conflicts=[])
    for plan in Plan.objects.filter(batch__study=study).only("inputs"):
        for person in plan.inputs.get("people", ()):
            if person["member"] == member.pk:
                person.update(asdict(Person(member.pk, member.name)))
                plan.save(update_fields=["inputs"])
    StoredReport.objects.filter(study=study).delete()  # It describes the panel.
    record(study, actor, standing.ERASED, member=member.pk)


def _placeholder(study: Study) -> str:
    """Not the pseudonym, or the coordinator would learn which ratings are theirs."""
    taken = {name.removesuffix(IMPORTED) for name in study.members.values_list("name", flat=True)}
    return next(name for n in count(1) if (name := f"Former member {n}") not in taken)
