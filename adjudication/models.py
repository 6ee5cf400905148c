from django.db import models
from django.utils import timezone

from reviews.models import Item


class Dispute(models.Model):
    item = models.OneToOneField(Item, models.CASCADE, related_name="dispute")
    disagreement = models.BooleanField()  # on a key question
    harm = models.BooleanField()  # A first review flags severe harm.
    opened_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True)


class Verdict(models.Model):
    """An item has all of its verdicts or none."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="verdicts")
    question = models.CharField(max_length=60)
    target = models.CharField(max_length=60)
    value = models.JSONField(null=True)
    method = models.CharField(max_length=12)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "question", "target"], name="one_verdict")
        ]
