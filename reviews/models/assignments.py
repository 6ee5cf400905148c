import secrets
from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from annotate.db.prepared import Prepared
from annotate.db.rows import Changeable
from cases.material.exams.options import options_of
from cases.material.parts import stored_parts
from cases.models import BlindedText, Member
from reviews.forms.definition import FormDefinition
from reviews.forms.exam_options import with_exam_options
from reviews.forms.steps import step_labels
from reviews.models.plans import Item, Plan
from reviews.models.versions import Form
from reviews.protocol.planning import MAX_REVIEWS

THIRD_SLOT = MAX_REVIEWS + 1
_WITHDRAWN_IMPORT = Q(state="withdrawn", opened_at=None)  # Any other that was never opened is gone.


def new_token() -> str:
    return secrets.token_urlsafe(16)


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def live(self) -> Self:
        return self.exclude(state=Assignment.State.WITHDRAWN)

    def released(self) -> Self:
        """No join, and while no plan is hidden, no look at any row beyond its index entry."""
        hidden = Plan.objects.exclude(state=Plan.State.RELEASED)
        in_hidden = Item.objects.filter(~Q(plan__state=Plan.State.RELEASED), pk=OuterRef("item"))
        return self.filter(~Exists(hidden) | ~Exists(in_hidden))

    def to_do(self) -> Self:
        states = Assignment.State
        return self.filter(state__in=[states.WAITING, states.OPEN, states.DECIDING]).released()

    def counted(self) -> Self:
        return self.filter(state__in=[Assignment.State.SUBMITTED, Assignment.State.DECIDING])

    def in_slots(self) -> Self:
        return self.live().filter(slot__isnull=False, displaced=False)

    def without_withdrawn_imports(self) -> Self:
        """A file's flag of harm fills no slot either, but stands while it has a time."""
        return self.exclude(_WITHDRAWN_IMPORT & Q(submitted_at=None))

    def without_unblinded(self) -> Self:
        return self.exclude(purpose=Assignment.Purpose.UNBLINDED)

    def firsts(self) -> Self:
        return self.filter(purpose=Assignment.Purpose.FIRST)

    def unbegun(self) -> Self:
        return self.filter(state=Assignment.State.WAITING, opened_at=None).released()


class Assignment(Changeable):
    """One that was never opened is deleted when its work moves; any other is withdrawn."""

    class Purpose(models.TextChoices):
        FIRST = "first"
        SECOND = "second"  # which a flag of harm on an item's only first review brought
        REPEAT = "repeat"
        TRAINING = "training"
        ADJUDICATION = "adjudication"
        UNBLINDED = "unblinded"  # by a pilot's key holder, beside the item's own reviews

    class State(models.TextChoices):
        WAITING = "waiting"
        OPEN = "open"
        DECIDING = "deciding"  # A third expert's blind review is in; the second stage is to come.
        SUBMITTED = "submitted"
        WITHDRAWN = "withdrawn"

    class Skip(models.TextChoices):
        SPECIALTY = "specialty", _("It is outside my specialty")
        CONFLICT = "conflict", _("I have a conflict of interest with this case")
        RECOGNISED = "recognised", _("I know who wrote this")
        FAULTY = "faulty", _("The item is faulty")

    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="assignments")
    reviewer = models.ForeignKey(
        Member, models.RESTRICT, related_name="assignments", db_index=False
    )
    purpose = models.CharField(max_length=12, choices=Purpose)
    slot = models.PositiveSmallIntegerField(null=True)  # Only opinions that count fill one.
    # Its slot went to someone else when its reviewer was excluded.
    displaced = models.BooleanField(default=False)
    repeat_of = models.OneToOneField("self", models.CASCADE, null=True, related_name="repeat")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    position = models.FloatField()  # in the reviewer's queue; the whole part is the batch's number
    swapped = models.BooleanField(default=False)  # `answer_2` is on the left
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    skip = models.CharField(max_length=12, choices=Skip, blank=True)
    skip_note = models.TextField(blank=True)  # for the key holder
    assigned_at = models.DateTimeField(null=True)  # if later than its plan's release

    # What was shown, pinned when it is first opened.
    opened_at = models.DateTimeField(null=True)
    form = models.ForeignKey(Form, models.RESTRICT, null=True, related_name="+", db_index=False)
    text_1 = models.ForeignKey(
        BlindedText, models.RESTRICT, null=True, related_name="+", db_index=False
    )
    text_2 = models.ForeignKey(
        BlindedText, models.RESTRICT, null=True, related_name="+", db_index=False
    )
    specialty_matched = models.BooleanField(null=True)
    language_matched = models.BooleanField(null=True)
    shown_at = models.DateTimeField(null=True)  # when the reviewer last took it up
    counted_to = models.DateTimeField(null=True)  # when active time was last added
    draft = models.JSONField(null=True)  # what was entered, by field
    drafted_at = models.DateTimeField(null=True)  # when its latest autosaved change was made

    submitted_at = models.DateTimeField(null=True)  # of an import, only for a flag of harm
    seconds = models.FloatField(default=0)  # active time
    turn = models.PositiveIntegerField(default=0)  # its place among all their submissions, from 1
    place_in_sitting = models.PositiveIntegerField(default=0)
    sitting_seconds = models.FloatField(default=0)  # so far, with its own

    PROGRESS = ("state", "position", "shown_at", "counted_to", "draft", "submitted_at", "seconds")

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["reviewer", "state", "position"]),
            models.Index(
                fields=["reviewer", "submitted_at", "turn"],
                condition=Q(submitted_at__isnull=False),
                name="submissions",
            ),
            models.Index(fields=["reviewer"], condition=Q(skip="recognised"), name="recognised"),
            models.Index(fields=["reviewer"], condition=Q(purpose="training"), name="training"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["item", "slot"],
                condition=~Q(state="withdrawn") & Q(displaced=False),
                name="one_live_assignment_a_slot",
            ),
            models.UniqueConstraint(
                fields=["item", "reviewer"],
                condition=Q(purpose__in=["first", "second", "adjudication", "unblinded"])
                & ~_WITHDRAWN_IMPORT,
                name="one_opinion_a_reviewer",
            ),
            models.UniqueConstraint(
                fields=["reviewer"], condition=Q(state="open"), name="one_open_assignment"
            ),
            models.CheckConstraint(
                condition=Q(purpose="training", item=None, slot=None, repeat_of=None)
                | Q(purpose="repeat", item__isnull=False, slot=None, repeat_of__isnull=False)
                | Q(purpose="unblinded", item__isnull=False, slot=None, repeat_of=None)
                | Q(item__isnull=False, slot__isnull=False, repeat_of=None)
                & (
                    Q(purpose="first", slot__range=(1, MAX_REVIEWS))
                    | Q(purpose="second", slot=2)
                    | Q(purpose="adjudication", slot=THIRD_SLOT)
                ),
                name="slot_fits_purpose",
            ),
        ]

    def read_progress(self) -> None:
        """Afresh, in a transaction, which then holds the row against autosaves."""
        if (values := _progress.first(self.pk)) is None:
            raise Assignment.DoesNotExist
        vars(self).update(zip((*self.PROGRESS, "drafted_at"), values, strict=True))

    @property
    def shown_form(self) -> FormDefinition:
        if self.form is None:
            raise ValueError("This assignment has not been opened.")
        form = self.form.definition
        if form.needs_steps:
            form = form.with_steps(step_labels(stored_parts(self._rated_parts())))
        # Only a choice can be an exam's, and the protocol may be two queries away.
        may_be_exam = self.item_id and any(each.reported_as == "choice" for each in form.questions)
        if may_be_exam and (name := self.reviewer.study.protocol["exam"]["question"]):
            case = self.study_item.case
            form = with_exam_options(form, name, options_of(case.question, case.reference))
        if not form.needs_criteria:
            return form
        if self.item is None:
            return form.with_criteria(self.attempt.exercise["criteria"])
        return form.with_criteria([criterion["text"] for criterion in self.item.case.criteria])

    def _rated_parts(self) -> Any:
        """An imported review pinned no text, and was asked of no step."""
        if self.item_id is None:
            return self.attempt.parts[0]
        return self.text_1.parts if self.text_1 else []

    @property
    def is_ordinary(self) -> bool:
        """Anything but open training. A check item is treated like any other, or it would show."""
        return self.item_id is not None or self.attempt.use == "check"

    @property
    def study_item(self) -> Item:
        if self.item is None:
            raise ValueError("Training has no item.")
        return self.item


@Prepared
def _progress(assignment: int) -> models.QuerySet[Assignment, Any]:
    held = Assignment.objects.select_for_update(no_key=True).filter(pk=assignment)
    return held.values_list(*Assignment.PROGRESS, "drafted_at")


class Attempt(Changeable):
    """What a training assignment has in place of an item."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="attempt")
    use = models.CharField(max_length=10)
    round = models.PositiveSmallIntegerField()  # as the profile's; 0 for a check
    exercise = models.JSONField()  # a copy, since the protocol can be amended
    parts = models.JSONField()  # of each answer, in the house style
    passed = models.BooleanField(null=True)


class Vacancy(Changeable):
    """A slot that nobody holds. Each slot of an item has a live assignment or a vacancy."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="vacancies")
    slot = models.PositiveSmallIntegerField()
    swapped = models.BooleanField()
    remedy = models.TextField(blank=True)  # Blank until a search has found nobody.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "slot"], name="distinct_vacancies")]
