"""The builds that are owed. A worker holds one for a while, after which another may take it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from adjudication.models import ReportBuild
from annotate.celery import nudge
from cases.models import Study
from cases.studies.changes import changing

_HOLD = timedelta(minutes=5)  # from the start of each stage
_MOST_ATTEMPTS = 3


def ask_for_build(study: Study, task: str) -> None:
    build = build_of(study)
    if build is None or has_failed(build):
        with changing(study.pk):
            ReportBuild.objects.update_or_create(study=study, defaults={"attempts": 0, "stage": 0})
            nudge(task, study.pk)


def build_of(study: Study) -> ReportBuild | None:
    return ReportBuild.objects.filter(study=study).first()


def has_failed(build: ReportBuild) -> bool:
    return build.attempts >= _MOST_ATTEMPTS and build.held_until <= timezone.now()


def builds_owed() -> QuerySet[ReportBuild]:
    return ReportBuild.objects.filter(attempts__lt=_MOST_ATTEMPTS, held_until__lte=timezone.now())


@contextmanager
def taking_build(study_id: int) -> Iterator[bool]:
    """Whether a build was owed, and is now this worker's."""
    owed = builds_owed().filter(study=study_id)
    if not owed.update(attempts=F("attempts") + 1, held_until=timezone.now() + _HOLD):
        yield False
        return
    build = ReportBuild.objects.filter(study=study_id)
    try:
        yield True
    except Exception:
        build.update(stage=ReportBuild.Stage.WAITING, held_until=timezone.now())
        raise
    build.delete()


def reach_stage(study_id: int, stage: ReportBuild.Stage) -> None:
    ReportBuild.objects.filter(study=study_id).update(
        stage=stage, held_until=timezone.now() + _HOLD
    )
