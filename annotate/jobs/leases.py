"""Holding a lease, and the transactions in which its holder writes.

A holder that was only slow may wake up after another has taken over. So each of its transactions
confirms the lease, and is undone if that is lost.
"""

import atexit
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from threading import Event, Thread

from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.jobs.models import Lease

_LONGEST_PAUSE = 0.11  # seconds; SQLite's waiting writers try again at least every 0.1


class Lost(BaseException):
    """The lease of the `Holder` in its arguments. No `except Exception` may carry on after it."""


@dataclass(frozen=True)
class Holder:
    token: str
    lasts: timedelta

    @property
    def lease(self) -> QuerySet[Lease]:
        return Lease.objects.filter(holder=self.token)

    def renew(self) -> bool:
        return bool(self.lease.update(until=timezone.now() + self.lasts))


holders: ContextVar[tuple[Holder, ...]] = ContextVar("holders", default=())
_in_this_process: set[Holder] = set()


@contextmanager
def holding(holder: Holder) -> Iterator[None]:
    """A thread renews the lease meanwhile, so it runs out only if the process dies or stalls."""
    done = Event()
    Thread(target=_keep_renewing, args=(holder, done), name="Lease", daemon=True).start()
    before = holders.set((*holders.get(), holder))
    _in_this_process.add(holder)
    try:
        yield
    finally:
        done.set()
        holders.reset(before)
        _in_this_process.discard(holder)


def _keep_renewing(holder: Holder, done: Event) -> None:
    while not done.wait(holder.lasts.total_seconds() / 4):
        with suppress(Error):  # The work itself will meet whatever is wrong with the database.
            holder.renew()
        connection.close()


@atexit.register
def _hand_back() -> None:
    """A server that is stopped has not failed, and its successor need not wait."""
    for holder in list(_in_this_process):
        with suppress(Error):
            holder.lease.update(holder="", until=timezone.now(), attempts=F("attempts") - 1)


def confirm_leases() -> None:
    """In a transaction, nobody can then take them until it ends. Take a study's lock first."""
    for holder in holders.get():
        if not holder.renew():
            raise Lost(holder)


@contextmanager
def as_holder() -> Iterator[None]:
    """A job's transaction, where it needs no study's lock."""
    with transaction.atomic():
        yield
        confirm_leases()


@contextmanager
def giving_way() -> Iterator[None]:
    """One of many transactions in a row. SQLite has no queue: writers poll, and need a gap."""
    began = time.monotonic()
    with as_holder():
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(_LONGEST_PAUSE, (time.monotonic() - began) / 2))


def show_progress(percent: float) -> None:
    """Of the job in hand, if there is one."""
    for holder in holders.get()[-1:]:
        holder.lease.filter(percent__lt=int(percent)).update(percent=int(percent))
