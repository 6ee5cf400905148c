"""Long work, in one shape. It is read off the rows of the work, and its lease."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from rest_framework import serializers as s

from adjudication.kept_reports import builds
from cases.blinding.runs import newest_run, percent_done
from cases.models import Study, Upload
from frontend.api.shapes import Reply, texts
from reviews.batches.creation import plans_of
from reviews.models import Plan

ROOT = "/api/v1"
Kind = Literal["import", "blinding", "planning", "report"]
State = Literal["running", "done", "failed"]


@dataclass(frozen=True)
class JobState:
    kind: Kind
    state: State
    url: str
    result: str
    percent: int | None = None
    problems: tuple[str, ...] = ()


class Job(Reply):
    kind = s.ChoiceField(get_args(Kind))
    state = s.ChoiceField(get_args(State))
    percent = s.IntegerField(allow_null=True, help_text="Where it is known.")
    problems = texts(help_text="Why it failed.")
    url = s.CharField(help_text="Poll it while the state is “running”.")
    result = s.CharField(help_text="Where to look once it is not.")


def import_job(upload: Upload) -> JobState:
    base, state = _base(upload.study), upload.state
    running = state in (Upload.State.READING, Upload.State.STORING)
    went_well = state in (Upload.State.READY, Upload.State.STORED)
    return JobState(
        "import",
        "running" if running else "done" if went_well else "failed",
        f"{base}/jobs/import/{upload.pk}",
        f"{base}/uploads/{upload.pk}",
        problems=tuple(upload.problems),
    )


def blinding_job(study: Study) -> JobState:
    """Of the newest run, which does the work of those that it overtook."""
    run, base = newest_run(study), _base(study)
    state: State = "done" if run.finished_at else "running"
    return JobState(
        "blinding", state, f"{base}/jobs/blinding", f"{base}/blinding", percent_done(run)
    )


def planning_job(study: Study) -> JobState:
    """Of the newest plan: a study has at most one that is not released."""
    plan, base = plans_of(study).order_by("number").last(), _base(study)
    url = f"{base}/jobs/planning"
    result = f"{base}/batches/{plan.batch.number}" if plan else f"{base}/batches"
    if plan is None or plan.state != Plan.State.PLANNING:
        return JobState("planning", "done", url, result)
    if study.state != Study.State.OPEN:
        return JobState("planning", "failed", url, result, problems=("The study was locked.",))
    return JobState("planning", "running", url, result)


def report_job(study: Study) -> JobState:
    stage, base = builds.stage_of(study), _base(study)
    # Not a newer one: while reviews come in, each report is out of date as soon as it is built.
    url, result = f"{base}/jobs/report", f"{base}/report?stored=true"
    if builds.REPORT.has_failed(study.pk):
        problem = "The report could not be built. The server’s log says why."
        return JobState("report", "failed", url, result, problems=(problem,))
    if stage is None:
        return JobState("report", "done", url, result)
    return JobState("report", "running", url, result, stage.value)


def cases_job(study: Study) -> JobState:
    """The report's job gathers the cases too."""
    return replace(report_job(study), result=f"{_base(study)}/cases")


def _base(study: Study) -> str:
    return f"{ROOT}/studies/{study.slug}"
