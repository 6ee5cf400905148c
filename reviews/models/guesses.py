from django.db import models
from django.utils.translation import gettext_lazy as _

from cases.models import Answer, BlindedText, Member
from reviews.models.assignments import new_token


class Guess(models.Model):
    """A reviewer's guess at who wrote an answer that they have rated."""

    class Confidence(models.TextChoices):
        LOW = "low", _("Not sure")
        MEDIUM = "medium", _("Fairly sure")
        HIGH = "high", _("Very sure")

    reviewer = models.ForeignKey(Member, models.RESTRICT, related_name="guesses")
    answer = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    text = models.ForeignKey(BlindedText, models.RESTRICT, related_name="+")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    made_at = models.DateTimeField(null=True)
    option = models.CharField(max_length=200, blank=True)  # blank: "don't know"
    confidence = models.CharField(max_length=6, choices=Confidence, blank=True)
    cue = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reviewer", "answer"], name="guessed_once")]
