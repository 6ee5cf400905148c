"""Telling coordinators that their study has stopped."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from annotate.jobs.job import Job
from annotate.jobs.leases import as_holder
from cases.models import Member
from reviews.batches.lots import running_designs
from reviews.queue.reminders import address_of

_TELLING = Job("stop mail", lasts=timedelta(minutes=2), pause=timedelta(minutes=5))


def mail_stops(send: Callable[[Member, str], object]) -> None:
    for study_id in list(running_designs().filter(mail_owed=True).values_list("study", flat=True)):
        _TELLING.run(study_id, partial(_tell, send))


def _tell(send: Callable[[Member, str], object], study_id: int) -> None:
    owed = running_designs().filter(study=study_id, mail_owed=True)
    for running in owed:
        for member in running.study.members.filter(coordinates=True, removed_at=None):
            if address := address_of(member):
                send(member, address)
    with as_holder():
        owed.update(mail_owed=False)
