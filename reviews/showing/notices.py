from collections.abc import Mapping

from django.db.models import QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.db.prepared import Prepared
from annotate.errors import or_not_found
from cases import access
from cases.models import Member
from cases.studies.changes import changing
from reviews.forms.wording import N_
from reviews.models import Notice

Line = tuple[str, Mapping[str, object]]
UPHELD, NOT_UPHELD = N_("The adjudicator agrees with you"), N_("The adjudicator does not agree")


@Prepared
def unread_notices(reviewer: Member) -> QuerySet[Notice]:
    return reviewer.notices.filter(read_at=None).order_by("pk")


def rulings_for(objector: Member) -> QuerySet[Notice]:
    """Unlike feedback on practice, these are still theirs to read once the study has closed."""
    return objector.notices.filter(title__in=[UPHELD, NOT_UPHELD]).order_by("pk")


def unread_ruling(objector: Member) -> Notice | None:
    return rulings_for(objector).filter(read_at=None).first()


def notice_for(user: User, token: str) -> Notice:
    own = Notice.objects.filter(member__in=access.memberships(user))
    return or_not_found(own.filter(token=token).first())


def mark_read(notice: Notice) -> None:
    with changing(notice.member.study_id):
        Notice.objects.filter(pk=notice.pk, read_at=None).update(read_at=timezone.now())
