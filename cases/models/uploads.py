"""Files on their way into a study. They name systems, so they are for key holders alone."""

from django.db import models
from django.utils import timezone

from cases.models.study import Member, Study


class Upload(models.Model):
    class State(models.TextChoices):
        READING = "reading"
        NEEDS_CHOICES = "needs_choices"  # It has problems, or its columns are unclear.
        READY = "ready"
        STORING = "storing"
        STORED = "stored"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=15, choices=State, default=State.READING)
    names = models.JSONField(default=list)  # of its files
    columns = models.JSONField(default=dict)  # as in `cases.importing.Columns`
    guess_option = models.CharField(max_length=200, blank=True)
    affiliations = models.JSONField(default=list)
    problems = models.JSONField(default=list)
    preview = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    # Out of reach: its files are still arriving, or it was discarded.
    hidden = models.BooleanField(default=True)


class UploadPiece(models.Model):
    """Part of a file. The database holds it, since web and worker may share no folder."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces")
    file = models.PositiveIntegerField()  # its place in `Upload.names`
    content = models.BinaryField()


class Intake(models.Model):
    """Owns cases and systems that are in no study: not yet, or no longer. Unless an import holds
    its lease, the sweep removes them."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="intakes")
