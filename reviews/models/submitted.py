import secrets

from django.db import models
from django.utils import timezone

from reviews.models.assignments import Assignment


def new_salt() -> str:
    return secrets.token_hex(16)


class Review(models.Model):
    """A submitted form. Its assignment pins the form and the texts that were shown."""

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="reviews")
    revision = models.PositiveSmallIntegerField(default=1)
    submitted_at = models.DateTimeField(default=timezone.now)
    salt = models.CharField(max_length=32, default=new_salt)  # of its digest in the trail

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="stored_once")
        ]


class Rating(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="ratings")
    question = models.CharField(max_length=60)
    target = models.CharField(max_length=60)  # "pair", "answer_1" or "answer_2"; never a side
    value = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["review", "question", "target"], name="rated_once")
        ]


class Mark(models.Model):
    """A passage of an answer. `reviews.forms.marks` says what its offsets count."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="marks")
    target = models.CharField(max_length=60)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()
    tag = models.CharField(max_length=20)
    comment = models.TextField(blank=True)
