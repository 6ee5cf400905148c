from django.db import models
from django.utils import timezone

from annotate.db.rows import Changeable
from cases.models import Answer, Case, Study
from reviews.models.versions import Form


class Batch(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    number = models.PositiveIntegerField()
    deadline = models.DateField(null=True)
    # The members who give no first reviews in it. Anyone who joins later does.
    left_out = models.JSONField(default=list)
    paused = models.BooleanField(default=False)
    resumed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_batches")]


class Plan(models.Model):
    """One lot of work for a batch: its first, or one added. It is hidden until its release."""

    class State(models.TextChoices):
        PLANNING = "planning"
        READY = "ready"
        RELEASED = "released"
        DISCARDED = "discarded"  # Its rows are being deleted.

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="plans")
    number = models.PositiveIntegerField()  # in the study
    state = models.CharField(max_length=10, choices=State, default=State.PLANNING)
    previewed = models.BooleanField()  # It waits for the coordinator, once it is ready.
    cases = models.PositiveIntegerField()
    # The panel and the protocol as they were, so that planning twice gives one plan.
    inputs = models.JSONField()
    without_third = models.PositiveIntegerField(default=0)
    released_at = models.DateTimeField(null=True)
    imported = models.BooleanField(default=False)  # Its first reviews came from a file.


class PlannedAnswer(models.Model):
    plan = models.ForeignKey(Plan, models.CASCADE, related_name="answers")
    answer = models.OneToOneField(Answer, models.CASCADE, related_name="planned")


class Item(Changeable):
    """Which of a pair is `answer_1` is drawn by lot, and says nothing of its side."""

    class Voided(models.TextChoices):
        ANNULLED = "annulled"
        REPLACED = "replaced"  # by a new item with the same answers
        WITHDRAWN = "withdrawn"  # with the import that brought all of its first reviews

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()
    case = models.ForeignKey(Case, models.RESTRICT, related_name="items")
    answer_1 = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    answer_2 = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="+")
    reviews = models.PositiveSmallIntegerField()  # first reviews
    voided = models.CharField(max_length=10, choices=Voided, blank=True)
    # Pinned when anyone first opens it, so that all of its reviews can be compared.
    form = models.ForeignKey(Form, models.RESTRICT, null=True, related_name="+")
    reference = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plan", "number"], name="distinct_items")]

    @property
    def answer_ids(self) -> list[int]:
        return [answer for answer in (self.answer_1_id, self.answer_2_id) if answer]
