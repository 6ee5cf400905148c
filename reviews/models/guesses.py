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

    class By(models.TextChoices):
        OPTION = "option"
        KIND = "kind"
        LINE_UP = "line_up"

    reviewer = models.ForeignKey(Member, models.RESTRICT, related_name="guesses")
    answer = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    text = models.ForeignKey(BlindedText, models.RESTRICT, related_name="+")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    made_at = models.DateTimeField(null=True)
    by = models.CharField(max_length=7, choices=By, default=By.OPTION)
    # What it offers, in the order shown: options or kinds, or else answers, by their ids.
    options = models.JSONField(default=list)
    line_up = models.JSONField(default=list)
    # One of the options, or a place in the line-up, from 1. Blank: "don't know".
    option = models.CharField(max_length=200, blank=True)
    confidence = models.CharField(max_length=6, choices=Confidence, blank=True)
    cue = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reviewer", "answer"], name="guessed_once")]

    @property
    def choices(self) -> list[str]:
        """What `option` can be."""
        return self.options or [str(place) for place, _ in enumerate(self.line_up, 1)]
