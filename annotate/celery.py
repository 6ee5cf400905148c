import os

from celery import Celery
from django.db import transaction

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")

app = Celery("annotate")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def nudge(task: str, *ids: int) -> None:
    """Ask for the named task once the transaction commits.

    The rows already say what is owed, so a dead broker is only logged: the sweep does the work.
    """

    def send() -> None:
        app.send_task(task, ids)

    transaction.on_commit(send, robust=True)
