from django.db import models
from django.utils import timezone

from reviews.models import Assignment, Item


class Dispute(models.Model):
    item = models.OneToOneField(Item, models.CASCADE, related_name="dispute")
    disagreement = models.BooleanField()  # on a key question
    harm = models.BooleanField()  # A first review flags harm that always escalates.
    opened_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True)


class Decision(models.Model):
    """The third expert's last word, after reading the other reviews. It is never changed."""

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="decisions")
    reviews = models.JSONField()  # the ids of those that it weighed; a correction outdates it
    values = models.JSONField(null=True)  # [[question, target, value], ...]; null: unanswerable
    reason = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)


class Verdict(models.Model):
    """An item has all of its verdicts or none. They follow from its reviews and its decision."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="verdicts")
    question = models.CharField(max_length=60)
    target = models.CharField(max_length=60)
    value = models.JSONField(null=True)
    method = models.CharField(max_length=12)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "question", "target"], name="one_verdict")
        ]
