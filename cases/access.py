"""Who may do what. In every function of the product, an actor of None is the command line."""

from collections.abc import Callable

from django.db.models import QuerySet

from annotate.accounts.models import User
from annotate.errors import NotFound
from annotate.prepared import Prepared
from cases.models import Member, Study

Right = Callable[[Member], bool]


def belongs(member: Member) -> bool:
    return True


def reviews(member: Member) -> bool:
    return member.reviews


def coordinates(member: Member) -> bool:
    return member.coordinates


def holds_key(member: Member) -> bool:
    return member.holds_key


def runs(member: Member) -> bool:
    return member.coordinates or member.holds_key


def reads_reports(member: Member) -> bool:
    return member.coordinates or member.observes or member.holds_key


def require(actor: Member | None, right: Right, study: Study) -> None:
    if actor is not None and (actor.removed_at or actor.study_id != study.pk or not right(actor)):
        raise NotFound


@Prepared
def account(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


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


def guards_password(user: User) -> bool:
    """Whether setting a password takes a fresh sign-in.

    Otherwise an unattended session could replace one, or make its own way to an unblinding.
    """
    return user.has_usable_password() or user.memberships.filter(holds_key=True).exists()


def study_named(slug: str) -> Study:
    """For commands, whose user can read the database anyway."""
    studies = Study.objects.filter(deleted_at=None)
    study = studies.filter(slug=slug).first()
    if study is None:
        known = ", ".join(studies.order_by("pk").values_list("slug", flat=True)) or "none"
        raise NotFound(f"There is no study named {slug}. The studies here are: {known}.")
    return study
