"""A worker's turn at collecting. It is here because a judge's verdicts end up in this package."""

from collections.abc import Callable
from threading import Thread

from django.db import connection

from adjudication.external.judges.importing import store_collected
from annotate.jobs.nudging import nudge
from annotate.jobs.subprocesses import is_in_the_server
from reviews.collecting.collector import Collector, active
from reviews.collecting.sealing import seal_answers
from reviews.collecting.steering import TASK
from reviews.models.collecting import Collection
from reviews.models.respondent_kinds import Kind


def collect_what_is_owed() -> None:
    if not active().exists():
        return
    if is_in_the_server():  # Its one worker must not wait minutes for a model.
        Thread(target=_take_turns, name="Collector", daemon=True).start()
    elif take_a_turn():
        nudge(TASK)


def take_a_turn(study_id: int | None = None, tick: Callable[[], object] = lambda: None) -> bool:
    return Collector(_seal, study_id, tick).take_a_turn()


def _take_turns() -> None:
    try:
        while take_a_turn():
            pass
    finally:
        connection.close()


def _seal(collection: Collection) -> None:
    if collection.kind == Kind.JUDGES:
        store_collected(collection)
    else:
        seal_answers(collection)
