import logging
import time
from typing import Any

from celery import signals
from django.conf import settings
from django.utils import timezone

from annotate.celery import app
from annotate.jobs.job import forget_old_leases
from annotate.operations.json_logs import log_what_python_prints
from annotate.operations.models import Heartbeat

logger = logging.getLogger(__name__)


@app.task
def sweep() -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"swept_at": timezone.now()})
    forget_old_leases()


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """With a receiver here, Celery adds no handlers of its own."""
    log_what_python_prints()


@signals.task_prerun.connect
def _note_start(task: Any, **_: Any) -> None:
    task.request.began = time.perf_counter()


@signals.task_postrun.connect
def _log_task(task: Any, state: str, **_: Any) -> None:
    seconds = time.perf_counter() - task.request.began
    if task.name not in settings.SWEEPS or seconds > 1:  # Most sweeps find nothing to do.
        fields = {"task": task.name, "state": state, "ms": round(1000 * seconds, 1)}
        logger.info("task", extra={"fields": fields})
