"""What every change of state shares: one lock on the study, and an entry in the audit log."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from annotate.prepared import Prepared, save_new
from cases.models import Member, Study

UNLOCKED = (Study.State.DRAFT, Study.State.OPEN)

_WHY_NOT = {
    "draft": "This study has not opened yet.",
    "open": "This study is still open.",
    "locked": gettext_noop("This study is locked, so nothing in it can change."),
    "unblinded": gettext_noop("This study is finished, so nothing in it can change."),
}


@contextmanager
def changing(study_id: int, *states: Study.State) -> Iterator[Study]:
    """A transaction in which nobody else changes the study, which must be in one of these states.

    One lock a study cannot deadlock, and it settles every race, such as two reviews of one item or
    a review against the lock. On SQLite the transaction itself is that lock.
    """
    with transaction.atomic():
        if (study := _locked.first(study_id)) is None:
            raise Study.DoesNotExist
        if states and study.state not in states:
            raise Refusal(_WHY_NOT[study.state])
        if states and study.archived_at:
            raise Refusal("This study is archived. A coordinator can bring it back.")
        yield study


@Prepared
def _locked(study_id: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id)


def record(study: Study, actor: Member | None, action: str, **details: Any) -> None:
    member = actor.pk if actor else None
    save_new(AuditEntry(study_id=study.pk, member_id=member, action=action, details=details))


def stated(reason: str, deed: str | None = None) -> str:
    """The reason for a deed that must have one. With no deed named, the refusal is translated."""
    if not reason.strip():
        raise Refusal(f"Give a reason for {deed}." if deed else gettext_noop("Give a reason."))
    return reason.strip()
