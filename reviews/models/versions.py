"""How a study's protocol and form have changed. No row here is ever changed."""

from functools import cached_property

from django.db import models
from django.utils import timezone

from cases.models import Study
from reviews.forms.definition import FormDefinition


class Form(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="forms")
    version = models.PositiveSmallIntegerField()
    document = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="distinct_forms")]

    @cached_property
    def definition(self) -> FormDefinition:
        return FormDefinition.stored(self.document)


class Amendment(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="amendments")
    number = models.PositiveIntegerField()
    at = models.DateTimeField(default=timezone.now)
    reason = models.TextField()
    sections = models.JSONField()  # those that changed
    before = models.JSONField()  # the whole protocol

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="distinct_amendments")
        ]


class Restatement(models.Model):
    """A purpose and rung that were stated after unblinding. They stand in for the protocol's."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    purpose = models.CharField(max_length=200, blank=True)
    rung = models.CharField(max_length=20, blank=True)
