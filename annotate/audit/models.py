from django.db import models


class AuditEntry(models.Model):
    """It holds plain ids, and never a case's text or the key.

    Triggers refuse any change to it, and its deletion until its study's is on record.
    """

    study_id = models.BigIntegerField()
    number = models.PositiveBigIntegerField()  # in its study's chain, from 1
    member_id = models.BigIntegerField(null=True)  # null: a command or a background task
    who = models.CharField(max_length=12, blank=True)  # that member's pseudonym
    action = models.CharField(max_length=40)
    details = models.JSONField(default=dict)  # with no floats, which a database may rewrite
    at = models.DateTimeField()
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["study_id", "action"])]
        constraints = [models.UniqueConstraint(fields=["study_id", "number"], name="one_chain")]
