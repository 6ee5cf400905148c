"""Who may do what. In every function of the product, an actor of None is the command line."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotate.accounts.models import User
from annotate.db.prepared import Prepared
from annotate.errors import NotFound
from cases.models import Member, Study
from cases.studies.changes import changing

Right = Callable[[Member], bool]


def belongs(member: Member) -> bool:
    return True


def reviews(member: Member) -> bool:
    return member.reviews


def coordinates(member: Member) -> bool:
    return member.coordinates


def holds_key(member: Member) -> bool:
    return member.holds_key


def coordinates_with_key(member: Member) -> bool:
    return member.coordinates and member.holds_key


def runs(member: Member) -> bool:
    return member.coordinates or member.holds_key


def begins_rounds(member: Member) -> bool:
    """A key holder whose account was made for one study cannot begin another."""
    return runs(member) and (member.user is None or member.user.creates_studies)


def reads_reports(member: Member) -> bool:
    return member.coordinates or member.observes or member.holds_key


def require(actor: Member | None, right: Right, study: Study) -> None:
    if actor is not None and (actor.removed_at or actor.study_id != study.pk or not right(actor)):
        raise NotFound


def acting(
    actor: Member | None, right: Right, study: Study, *states: Study.State
) -> AbstractContextManager[Study]:
    """`changing`, for someone who must have this right."""
    require(actor, right, study)
    return changing(study.pk, *states)


@Prepared
def account(user_id: int) -> QuerySet[User]:
    """The account of a request, whether that came with a session or a token."""
    strict = Member.objects.filter(
        user=OuterRef("pk"), removed_at=None, study__protocol__study__second_factor=True
    )
    return User.objects.filter(pk=user_id).annotate(study_requires_second_factor=Exists(strict))


def must_have_second_factor(user: User) -> bool:
    """One study's demand holds for the whole account, so that no route can be overlooked."""
    by_a_study: bool = cast(Any, user).study_requires_second_factor  # `account` found it out.
    return settings.SECOND_FACTOR_REQUIRED or by_a_study


def owes_second_factor(user: User) -> bool:
    return not user.has_second_factor and must_have_second_factor(user)


def memberships(user: User) -> QuerySet[Member]:
    """Every way from an account into a study starts here, so that removal ends all of them."""
    return Member.objects.filter(user=user, removed_at=None).select_related("study")


@Prepared
def _membership(user: User, slug: str) -> QuerySet[Member]:
    return memberships(user).filter(study__slug=slug)


def member_of(user: User, slug: str, right: Right) -> Member:
    member = _membership.first(user, slug)
    if member is None or not right(member):
        raise NotFound
    return member


def guards_sign_in(user: User) -> bool:
    """Whether adding a password, single sign-on or a second factor takes a fresh sign-in.

    Otherwise an unattended session could replace one, or make its own way to a lock's signature
    or an unblinding.
    """
    signs = user.memberships.filter(Q(holds_key=True) | Q(coordinates=True))
    return user.can_sign_in_again or signs.exists()


def study_named(slug: str) -> Study:
    """For commands, whose user can read the database anyway."""
    studies = Study.objects.filter(deleted_at=None)
    study = studies.filter(slug=slug).first()
    if study is None:
        known = ", ".join(studies.order_by("pk").values_list("slug", flat=True)) or "none"
        raise NotFound(f"There is no study named {slug}. The studies here are: {known}.")
    return study


def member_named(study: Study, name: str | None) -> Member:
    """For commands too. With no name, the first coordinator."""
    people = study.members.filter(removed_at=None)
    wanted = {"coordinates": True} if name is None else {"name__iexact": name}
    if (member := people.filter(**wanted).first()) is None:
        known = ", ".join(people.values_list("name", flat=True))
        raise NotFound(f"{study.slug} has no such member. Its members are: {known}.")
    return member


def account_at(address: str) -> User:
    if user := User.objects.filter(email=address.lower()).first():
        return user
    raise NotFound(f"No account signs in with {address}.")
