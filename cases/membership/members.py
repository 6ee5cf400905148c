import secrets
from collections.abc import Iterable
from enum import StrEnum

from django.db.models import Q, QuerySet

from annotate.accounts.models import User
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, changing, record

# After an imported rater's name, so that the same person can also join the panel.
IMPORTED = " (imported)"
# Every other member holds the key, or reads reports that will name the systems.
_BLIND_REVIEWER = Q(reviews=True, rates_unblinded=False)


class Role(StrEnum):
    REVIEWER = "reviewer"
    ADJUDICATOR = "adjudicator"
    OBSERVER = "observer"
    COORDINATOR = "coordinator"
    KEY_HOLDER = "key holder"


def add_member(
    study: Study,
    name: str,
    *roles: Role,
    email: str = "",
    actor: Member | None = None,
    user: User | None = None,
    simulated: bool = False,
) -> Member:
    access.require(actor, access.coordinates, study)
    if Role.KEY_HOLDER in roles and actor and not actor.holds_key:
        raise Refusal("Only a key holder can hand the key to someone else.")
    if simulated and not study.simulated:
        raise Refusal("Simulated reviewers can join only a study that is marked as a simulation.")
    with changing(study.pk) as now:
        is_closed = now.state not in UNLOCKED or now.archived_at
        if is_closed and not set(roles) <= {Role.OBSERVER, Role.COORDINATOR}:
            raise Refusal(
                f"This study is {'archived' if now.archived_at else now.state}, so only observers "
                "and coordinators can be invited."
            )
        if study.members.filter(name__iexact=name).exists():
            raise Refusal(
                f"The study already has a member named {name}. "
                "Their page on the panel has a new link, or lets them back in."
            )
        if email and (other := study.members.filter(email__iexact=email).first()):
            raise Refusal(f"{other.name} has already been invited at {email}.")
        member = Member.objects.create(
            study=study,
            user=user,
            name=name,
            email=email,
            pseudonym=_new_pseudonym(study),
            holds_key=Role.KEY_HOLDER in roles,
            coordinates=Role.COORDINATOR in roles,
            observes=Role.OBSERVER in roles,
            reviews=Role.REVIEWER in roles or Role.ADJUDICATOR in roles,
            adjudicates=Role.ADJUDICATOR in roles,
            simulated=simulated,
            invited_by=actor,
        )
        record(study, actor, "member.added", member=member.pk, roles=list(roles))
    return member


def imported_raters(study: Study, actor: Member | None, names: Iterable[str]) -> dict[str, Member]:
    """By name, adding those who are new. They have no account. The caller holds the lock."""
    known = {m.name.casefold(): m for m in study.members.all()}
    raters = {}
    for name in names:
        if (member := known.get((name + IMPORTED).casefold())) is None:
            member = study.members.create(
                name=name + IMPORTED,
                pseudonym=_new_pseudonym(study),
                reviews=True,
                imported=True,
                # Someone, since the serving commands print a link for everyone else.
                invited_by=actor or study.members.filter(holds_key=True).first(),
            )
            record(study, actor, "member.imported", member=member.pk)
        elif not member.imported:
            raise Refusal(f"The study already has a member named {member.name}.")
        raters[name] = member
    return raters


def invited_at(address: str) -> list[Member]:
    """Only A to Z may differ in case. To PostgreSQL, a look-alike with a dotless i is the same."""
    alike = Member.objects.filter(email__iexact=address).order_by("study")
    return [each for each in alike if each.email.encode().lower() == address.encode().lower()]


def may_become(user: User, member: Member) -> bool:
    """Whether this account can take up that member's invitation."""
    if member.user_id or user.memberships.filter(study=member.study).exists():
        return False
    elsewhere = _with_the_same_answers(member.study).filter(user=user)
    is_blind = Member.objects.filter(_BLIND_REVIEWER, pk=member.pk).exists()
    return not elsewhere.filter(~_BLIND_REVIEWER if is_blind else _BLIND_REVIEWER).exists()


def reviewers_who_know_the_key(study: Study) -> list[Member]:
    """`may_become` checks this too, but a draft's reviewers may sign in before it has answers."""
    knowing = _with_the_same_answers(study).exclude(_BLIND_REVIEWER).exclude(user=None)
    blind = study.members.filter(_BLIND_REVIEWER, removed_at=None)
    return list(blind.filter(user__in=knowing.values("user")))


def _with_the_same_answers(study: Study) -> QuerySet[Member]:
    """One file can be the subject of several studies, and its key is the same in all of them."""
    others = Member.objects.exclude(study=study).exclude(study__source_digest="")
    return others.filter(study__source_digest=study.source_digest)


def roles_of(member: Member) -> list[Role]:
    held = {
        Role.COORDINATOR: member.coordinates,
        Role.KEY_HOLDER: member.holds_key,
        Role.OBSERVER: member.observes,
        Role.REVIEWER: member.reviews,
        Role.ADJUDICATOR: member.adjudicates,
    }
    return [role for role, is_held in held.items() if is_held]


def _new_pseudonym(study: Study) -> str:
    # Digits follow a hyphen, so that no spreadsheet reads it as a number or a cell.
    while study.members.filter(pseudonym=(name := f"R-{secrets.randbelow(90_000) + 10_000}")):
        pass
    return name
