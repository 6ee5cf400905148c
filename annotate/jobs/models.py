from django.db import models
from django.utils import timezone


class Lease(models.Model):
    """Who is doing a job, and how far they are. The row goes when the job is done."""

    kind = models.CharField(max_length=20)
    subject = models.BigIntegerField()  # the id of a study, an upload, a plan and so on
    holder = models.CharField(max_length=32, blank=True)
    until = models.DateTimeField(default=timezone.now)  # after which anyone may take it
    attempts = models.PositiveIntegerField(default=0)
    percent = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_lease_a_job")]
