"""Celery, and the sweeps that do whatever a lost message left undone."""

from annotate.settings.installation import REDIS_URL
from annotate.settings.variables import whole_number

SWEEPS = [
    "annotate.operations.tasks.sweep",
    "reviews.tasks.sweep",
    "cases.tasks.sweep",
    "adjudication.tasks.sweep",
    "adjudication.tasks.collect",
    "frontend.tasks.sweep",
    "frontend.tasks.sweep_reports",
    "frontend.tasks.sweep_accounts",
]
SWEEP_SECONDS = whole_number("ANNOTATE_SWEEP_SECONDS", 30)
# From this many reviews, reports and downloads are made outside the serving process.
LARGE_STUDY_REVIEWS = 2_000
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
if REDIS_URL.startswith("rediss:") and "ssl_cert_reqs" not in REDIS_URL:
    # Or kombu would take any certificate.
    CELERY_BROKER_URL += f"{'&' if '?' in REDIS_URL else '?'}ssl_cert_reqs=required"
_REDIS_OPTIONS = {
    # A page must not wait long for a Redis that is dead or hangs.
    "socket_connect_timeout": 1,
    "socket_timeout": 1,
    "max_retries": 0,
    # Redis forgets a message once a worker has it: sweeps redo a dead worker's task far sooner
    # than a visibility timeout would. And with it on, an acknowledgement that meets a hung Redis
    # takes one of the worker's places for good.
    "ack_emulation": False,
}
CELERY_BROKER_TRANSPORT_OPTIONS = _REDIS_OPTIONS if REDIS_URL else {"polling_interval": 0.05}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # Workers and beat wait for Redis however long.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1  # A busy worker leaves messages to the others.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    name: {"task": name, "schedule": SWEEP_SECONDS, "options": {"expires": 30}} for name in SWEEPS
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweep recovers.
# Both are needed: with the first alone, the task of a killed child process is lost.
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_REJECT_ON_WORKER_LOST = True
