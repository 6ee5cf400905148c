from django.db import models
from django.utils import timezone


class AuditEntry(models.Model):
    """It holds plain ids, and never a case's text or the key."""

    study_id = models.BigIntegerField()
    member_id = models.BigIntegerField(null=True)  # null: a command or a background task
    action = models.CharField(max_length=40)
    details = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["study_id", "action"])]
