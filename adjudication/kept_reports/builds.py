"""The builds that are owed. Each is a lease, which goes when the report is stored."""

from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db.models import IntegerChoices

from adjudication.snapshot.build import is_large
from annotate.jobs.job import Job
from annotate.jobs.nudging import nudge
from annotate.jobs.with_django import run_apart
from cases.models import Study
from cases.studies.changes import changing

T = TypeVar("T")

REPORT = Job("report", lasts=timedelta(minutes=2), most_attempts=3)


class Stage(IntegerChoices):
    """Each is the percentage at which it begins."""

    WAITING = 0, "Waiting for its turn"
    READING = 25, "Reading the reviews"
    COMPUTING = 50, "Computing the figures"
    WRITING = 75, "Writing the report"


def ask_for_build(study: Study, task: str) -> None:
    if stage_of(study) is None:
        with changing(study.pk):
            if REPORT.has_failed(study.pk):
                REPORT.revoke(study.pk)
            REPORT.ask(study.pk)
            nudge(task, study.pk)


def stage_of(study: Study) -> Stage | None:
    """None unless a build is under way."""
    percent = REPORT.percent(study.pk)
    return None if percent is None or REPORT.has_failed(study.pk) else Stage(percent)


def sized(study: Study, function: Callable[..., T], *arguments: object) -> T:
    """Call it here for a small study, and in another process for a large one."""
    return run_apart(function, *arguments) if is_large(study) else function(*arguments)


def builds_owed() -> list[int]:
    """The ids of their studies."""
    return list(REPORT.free().values_list("subject", flat=True))
