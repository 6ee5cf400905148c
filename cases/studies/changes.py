"""What every change of state shares: one lock on the study, and an entry in its audit trail."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from annotate.audit.models import AuditEntry
from annotate.audit.trail import next_entries
from annotate.db.prepared import Prepared, save_new
from annotate.errors import Refusal
from annotate.jobs.leases import confirm_leases
from cases.models import Member, Study

UNLOCKED = (Study.State.DRAFT, Study.State.OPEN)

_held: ContextVar[tuple[int, ...]] = ContextVar("locked studies", default=())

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
    a review against the lock. On SQLite the transaction itself is that lock. A job that has lost
    its lease does not get it.
    """
    with transaction.atomic():
        if (study := _locked.first(study_id)) is None:
            raise Study.DoesNotExist
        confirm_leases()
        if states:
            require_state(study, *states)
        before = _held.set((*_held.get(), study_id))
        try:
            yield study
        finally:
            _held.reset(before)


def require_state(study: Study, *states: Study.State) -> None:
    if study.state not in states:
        raise Refusal(_WHY_NOT[study.state])
    if study.archived_at:
        raise Refusal("This study is archived. A coordinator can bring it back.")


@Prepared
def _locked(study_id: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id)


def record(study: Study, actor: Member | None, action: str, **details: Any) -> None:
    """It takes the study's lock if the caller has not, since a chain has one end."""
    with nullcontext() if study.pk in _held.get() else changing(study.pk):
        [entry] = _entries(study, actor, action, [details])
        save_new(entry)


def record_each(
    study: Study, actor: Member | None, action: str, each: Iterable[Mapping[str, Any]]
) -> None:
    with changing(study.pk):
        AuditEntry.objects.bulk_create(_entries(study, actor, action, each), 1_000)


def _entries(
    study: Study, actor: Member | None, action: str, each: Iterable[Mapping[str, Any]]
) -> Iterator[AuditEntry]:
    member, who = (actor.pk, actor.pseudonym) if actor else (None, "")
    return next_entries(study.pk, member, who, action, each)


def stated(reason: str, deed: str | None = None) -> str:
    """The reason for a deed that must have one. With no deed named, the refusal is translated."""
    if not reason.strip():
        raise Refusal(f"Give a reason for {deed}." if deed else gettext_noop("Give a reason."))
    return reason.strip()
