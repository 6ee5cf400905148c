"""The key. Only `cases.key` may import this, and no other model has a relation that leads here."""

from django.db import models

from cases.models.material import Answer
from cases.models.study import Study
from cases.models.uploads import Intake


class System(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    intake = models.ForeignKey(Intake, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200)
    code = models.CharField(max_length=20)
    guess_option = models.CharField(max_length=200)  # the right guess for its answers
    affiliations = models.JSONField(default=list)  # A conflict with one is a conflict with it.
    baseline = models.BooleanField(default=False)
    kind = models.CharField(max_length=10, blank=True)  # as in `cases.protocol.SystemFacts`
    cutoff = models.DateField(null=True)
    snapshot = models.JSONField(default=dict)  # as in `cases.protocol.SystemSnapshot`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="distinct_system_names"),
            models.UniqueConstraint(fields=["study", "code"], name="distinct_system_codes"),
        ]


class Source(models.Model):
    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="+")
    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    author = models.TextField(blank=True)
    original = models.TextField()
    digest = models.CharField(max_length=64)  # of the original
    parts = models.JSONField(default=list)  # If it has several, `original` is their transcript.
    measures = models.JSONField(default=dict)  # as in `cases.importing.measures`
    origin = models.JSONField(default=dict)  # an `Origin`; empty if a file brought it
    edit = models.TextField(blank=True)  # the key holder's, normalised in place of the original


class Opening(models.Model):
    """The salted text whose digest is a record's commitment."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    record = models.PositiveIntegerField()  # its number
    last_answer = models.PositiveBigIntegerField()  # All up to this id are now committed to.
    text = models.TextField()
