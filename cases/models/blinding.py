from django.db import models

from cases.models.study import Study


class BlindingRule(models.Model):
    """A phrase that the key holder has had removed or replaced in every answer."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="blinding_rules")
    phrase = models.CharField(max_length=200)
    replacement = models.CharField(max_length=200, blank=True)
    is_marker = models.BooleanField(default=False)  # The phrase is a `Marker`'s text.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "phrase"], name="distinct_rules")]


class Marker(models.Model):
    """A telltale that the leak audit found. Answers with it are held, unless it is accepted."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="markers")
    text = models.CharField(max_length=200)  # as `cases.normalise.markers` names it
    finding = models.TextField()
    accepted = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "text"], name="distinct_markers")]


class BlindingRun(models.Model):
    """One pass of normalising and auditing. Only a study's newest run is ever carried on."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="blinding_runs")
    leak_audit = models.JSONField(null=True)
    finished_at = models.DateTimeField(null=True)
