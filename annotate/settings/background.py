"""Celery, and the sweeps that do whatever a lost message left undone."""

from annotate.settings.installation import REDIS_URL

SWEEPS = [
    "reviews.tasks.sweep",
    "cases.tasks.sweep",
    "adjudication.tasks.sweep",
    "frontend.tasks.sweep",
    "frontend.tasks.sweep_reports",
]
# From this many reviews, reports and downloads are made outside the serving process.
LARGE_STUDY_REVIEWS = 2_000
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.05}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    name: {"task": name, "schedule": 30, "options": {"expires": 30}} for name in SWEEPS
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweep recovers; a page must not wait for a dead broker.
# Both are needed: with the first alone, the task of a killed child process is lost.
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_REJECT_ON_WORKER_LOST = True
