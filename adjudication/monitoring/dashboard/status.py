"""How far a study has come, in the plain values of the API and `annotate status`."""

from typing import Any

from django.utils.timezone import localtime

from adjudication.monitoring.dashboard.schedule import schedule_of, stuck_in
from adjudication.monitoring.progress import progress_of
from cases.models import Member, Study

_COUNTS = (
    "items settled reviews_done reviews_left disputes disputes_open harm_flags objections_open "
    "guesses_made guesses_left"
)
_LOOKS = "made planned stopped systems_remaining hours_left says"
_BATCH = "number deadline paused overdue pending cases items settled"


def progress_for(study: Study, actor: Member | None) -> dict[str, Any]:
    named, is_open = actor is None or actor.coordinates, study.state == Study.State.OPEN
    progress = progress_of(study, with_names=named)
    stuck = {each.member: each.why for each in stuck_in(study, progress)} if is_open else {}
    return {
        "state": study.state,
        "simulated": study.simulated,
        "counts": _only(progress, _COUNTS),
        "cases_ready": len(progress.stock.ready),
        "cases_held": progress.stock.held,
        "cases_being_blinded": progress.stock.being_blinded,
        "looks": progress.looks and _only(progress.looks, _LOOKS),
        "unfinished": progress.unfinished,
        "blockers": [_only(each, "what remedy") for each in progress.blockers],
        "schedule": _schedule(study) if is_open else None,
        "batches": [_only(each, _BATCH) for each in progress.batches],
        "reviewers": [
            {
                "name": row.member.name if named else row.member.pseudonym,
                **_only(row, "done left"),
                "last_review": row.last_review and localtime(row.last_review),
                "stuck": stuck.get(row.member, ""),
            }
            for row in progress.reviewers
        ],
    }


def _schedule(study: Study) -> dict[str, Any]:
    schedule = schedule_of(study)
    batches = [_only(each, "number reviews_left expected on_time") for each in schedule.batches]
    return _only(schedule, "reviews_a_day on_time") | {"batches": batches}


def _only(value: object, names: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in names.split()}
