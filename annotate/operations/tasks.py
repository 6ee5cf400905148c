from django.utils import timezone

from annotate.celery import app
from annotate.operations.models import Heartbeat


@app.task
def sweep() -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"swept_at": timezone.now()})
