"""A real Celery worker and beat as threads of the serving process, for use without Redis."""

import os
import sys
from threading import Thread
from typing import cast

from celery.beat import EmbeddedService
from celery.worker import WorkController

from annotate.celery import app

# After each query, a page waits this long for a busy task to yield. Python's own 5 ms add up.
_SWITCH_SECONDS = 0.0005


def start_embedded_worker() -> None:
    """Start both. They end with the process, and the next sweep finishes what they had begun."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Ours have run. Django's would load the whole API.
    worker = WorkController(
        app=app, pool="solo", without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    Thread(target=worker.start, name="Worker", daemon=True).start()
    beat = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)
    cast(Thread, beat).start()
