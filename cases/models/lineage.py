from django.db import models

from cases.models.study import Study


class OverlapCheck(models.Model):
    """The latest search for patients and texts that a study has twice."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    cases = models.CharField(max_length=100)  # tells whether they have changed since
    summary = models.JSONField()
    overlaps = models.JSONField()  # These name cases, so they are for the key holder alone.
