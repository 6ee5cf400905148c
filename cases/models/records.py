from django.db import models

from cases.models.study import Study


class Record(models.Model):
    """A document to deposit elsewhere. The trail has its digest, so its text never changes."""

    class Kind(models.TextChoices):
        REGISTRATION = "registration"
        AMENDMENT = "amendment"
        IMPORT = "import"
        LOCK = "lock"

    study = models.ForeignKey(Study, models.CASCADE, related_name="records")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=Kind)
    made_at = models.DateTimeField()
    text = models.TextField()
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_records")]

    @property
    def file_name(self) -> str:
        return f"{self.number}-{self.kind}.json"
