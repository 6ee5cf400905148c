import secrets

from django.db import models
from django.db.models import Q
from django.utils import timezone

from cases.models import Answer, BlindedText, Case, Member, Study
from reviews.forms.definition import FormDefinition

FIRST_SLOTS = (1, 2)
THIRD_SLOT = 3


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Form(models.Model):
    """One version of a study's questions. It is never changed."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="forms")
    version = models.PositiveSmallIntegerField()
    document = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="distinct_forms")]

    @property
    def definition(self) -> FormDefinition:
        return FormDefinition(**self.document)


class Batch(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    number = models.PositiveIntegerField()
    form = models.ForeignKey(Form, models.RESTRICT, related_name="+")
    deadline = models.DateField(null=True)
    # The panel as it was when the batch was made, so that planning twice gives one plan.
    panel = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    released_at = models.DateTimeField(null=True)  # Until then its items are hidden.

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="distinct_batches")]


class BatchCase(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="cases")
    case = models.OneToOneField(Case, models.CASCADE, related_name="batched")


class Item(models.Model):
    """Which of a pair is `answer_1` is drawn by lot, and says nothing of its side."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()
    case = models.ForeignKey(Case, models.RESTRICT, related_name="items")
    answer_1 = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    answer_2 = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "number"], name="distinct_items")]


class Assignment(models.Model):
    class Purpose(models.TextChoices):
        FIRST = "first"
        REPEAT = "repeat"
        ADJUDICATION = "adjudication"

    class State(models.TextChoices):
        WAITING = "waiting"
        OPEN = "open"
        SUBMITTED = "submitted"
        WITHDRAWN = "withdrawn"

    class Withdrawal(models.TextChoices):
        RECOGNISED = "recognised"  # The reviewer knew who wrote an answer.
        SAME_ANSWER = "same_answer"  # as in an item that they recognised

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    reviewer = models.ForeignKey(Member, models.RESTRICT, related_name="assignments")
    purpose = models.CharField(max_length=12, choices=Purpose)
    slot = models.PositiveSmallIntegerField(null=True)  # A repeat fills none.
    repeat_of = models.OneToOneField("self", models.CASCADE, null=True, related_name="repeat")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    position = models.FloatField()  # in the reviewer's queue; the whole part is the batch's number
    swapped = models.BooleanField(default=False)  # `answer_2` is on the left
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    withdrawal = models.CharField(max_length=20, choices=Withdrawal, blank=True)
    # What was shown, pinned when the assignment is opened.
    opened_at = models.DateTimeField(null=True)
    form = models.ForeignKey(Form, models.RESTRICT, null=True, related_name="+")
    text_1 = models.ForeignKey(BlindedText, models.RESTRICT, null=True, related_name="+")
    text_2 = models.ForeignKey(BlindedText, models.RESTRICT, null=True, related_name="+")
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["reviewer", "state", "position"]),
            models.Index(fields=["reviewer", "submitted_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["item", "slot"],
                condition=~Q(state="withdrawn"),
                name="one_live_assignment_a_slot",
            ),
            models.UniqueConstraint(
                fields=["item", "reviewer"],
                condition=Q(purpose__in=["first", "adjudication"]),
                name="one_opinion_a_reviewer",
            ),
            models.UniqueConstraint(
                fields=["reviewer"], condition=Q(state="open"), name="one_open_assignment"
            ),
            models.CheckConstraint(
                condition=Q(purpose="repeat", slot=None, repeat_of__isnull=False)
                | Q(slot__isnull=False, repeat_of=None)
                & (
                    Q(purpose="first", slot__in=FIRST_SLOTS)
                    | Q(purpose="adjudication", slot=THIRD_SLOT)
                ),
                name="slot_fits_purpose",
            ),
        ]

    @property
    def shown_form(self) -> FormDefinition:
        if self.form is None:
            raise ValueError("This assignment has not been opened.")
        return self.form.definition
