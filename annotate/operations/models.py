from django.db import models


class Heartbeat(models.Model):
    """One row. It is fresh only while beat, the broker and a worker all do their part."""

    swept_at = models.DateTimeField()
