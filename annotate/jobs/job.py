"""The one way to run background work. Its own rows say that it is owed; a lease, who has it."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import Error
from django.db.models import F, QuerySet
from django.utils import timezone

from annotate.jobs.leases import Holder, Lost, holding
from annotate.jobs.models import Lease
from annotate.jobs.with_django import run_apart

_FORGOTTEN_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Job:
    """A kind of work. Its methods take the id of the row that the work is about."""

    kind: str
    lasts: timedelta = timedelta(seconds=15)  # after which a silent holder counts as dead
    pause: timedelta = timedelta(0)  # after an error, before the next attempt
    most_attempts: int = 2**31 - 1

    def run(
        self, subject: int, work: Callable[[int], object], *, apart: bool = False, now: bool = False
    ) -> bool:
        """Call `work(subject)`, unless another has the job. It must check what is still owed.

        Returns whether it did. `apart` runs it in another process. `now` takes the job from whoever
        has it, for a command that cannot go on without the result.
        """
        if holder := self.take(subject, now=now):
            try:
                with self.doing(holder):
                    run_apart(work, subject) if apart else work(subject)
                return True
            except Lost as lost:
                if lost.args != (holder,):
                    raise
        return False

    def take(self, subject: int, *, now: bool = False) -> Holder | None:
        self.ask(subject)
        holder = Holder(secrets.token_hex(16), self.lasts)
        taken = (self._leases() if now else self.free()).filter(subject=subject)
        until = timezone.now() + self.lasts
        if taken.update(holder=holder.token, until=until, attempts=F("attempts") + 1):
            return holder
        return None

    @contextmanager
    def doing(self, holder: Holder) -> Iterator[None]:
        try:
            with holding(holder):
                yield
        except BaseException:
            with suppress(Error):  # It then runs out by itself.
                holder.lease.update(holder="", until=timezone.now() + self.pause)
            raise
        holder.lease.delete()

    def ask(self, subject: int) -> None:
        """A lease that nobody holds, for work that has no row of its own to say it is owed."""
        Lease.objects.get_or_create(kind=self.kind, subject=subject)

    def revoke(self, *subjects: int) -> None:
        """Its holder can change nothing more, and its attempts are forgotten."""
        self._leases().filter(subject__in=subjects).delete()

    def free(self) -> QuerySet[Lease]:
        return self._leases().filter(until__lte=timezone.now(), attempts__lt=self.most_attempts)

    def has_failed(self, subject: int) -> bool:
        spent = self._leases().filter(until__lte=timezone.now(), attempts__gte=self.most_attempts)
        return spent.filter(subject=subject).exists()

    def percent(self, subject: int) -> int | None:
        """None if it has no lease."""
        return self._leases().filter(subject=subject).values_list("percent", flat=True).first()

    def _leases(self) -> QuerySet[Lease]:
        return Lease.objects.filter(kind=self.kind)


def forget_old_leases() -> None:
    """Those of work that failed and was then no longer wanted."""
    if old := Lease.objects.filter(until__lt=timezone.now() - _FORGOTTEN_AFTER):
        old.delete()
