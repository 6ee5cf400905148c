from django.db import models

from cases.models import Case, Study


class Round(models.Model):
    """A study that tests a new version against one system of an earlier study."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="round")
    earlier = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="later_rounds")
    # They outlast the earlier study. The digest is that of its lock's record.
    earlier_slug = models.CharField(max_length=200)
    earlier_digest = models.CharField(max_length=64)


class RoundCase(models.Model):
    """A case on which the baseline has an answer."""

    class Reviewed(models.TextChoices):
        IN_TURN = ""  # if the random order comes to it
        ALWAYS = "always"
        NEVER = "never"

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="in_round")
    # Of the baseline's answer, in the earlier study.
    earlier_score = models.FloatField(null=True)  # the mean first rating, on the aim's question
    did_harm = models.BooleanField(default=False)  # that was severe
    was_quoted = models.BooleanField(default=False)  # in the report
    pinned = models.BooleanField(default=False)
    # The launch fixes these.
    compared = models.BooleanField(default=False)  # The new version has an answer too.
    unchanged = models.BooleanField(default=False)
    reviewed = models.CharField(max_length=6, choices=Reviewed, blank=True, db_index=True)
