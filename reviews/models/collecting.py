"""Answers and verdicts on their way in. Like the key, these tables are closed to other modules."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotate.db.rows import Changeable
from cases.models import BlindedText, Case, Member, Study
from reviews.models.assignments import new_token
from reviews.models.respondent_kinds import Kind


class Respondent(Changeable):
    """A system or a judge that the study itself asks. Once it has replied, it never changes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=6, choices=Kind)
    name = models.CharField(max_length=200)
    settings = models.JSONField()  # as in `reviews.collecting.settings`
    protocol = models.JSONField(null=True)  # a judge's, which an amendment does not change

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "name"], name="distinct_respondents")
        ]


class Collection(Changeable):
    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        SEALING = "sealing"
        FINISHED = "finished"
        DISCARDED = "discarded"

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=6, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    paused_because = models.TextField(blank=True)
    cap = models.FloatField(null=True)
    spent = models.FloatField(default=0)  # A call counts at its dearest until its reply says less.
    rests = models.PositiveSmallIntegerField(default=0)  # asked for since the last reply
    unreadable = models.PositiveIntegerField(default=0)  # of a judge's replies, once they are in
    with_hidden = models.BooleanField(default=False)
    is_stopped = models.BooleanField(default=False)  # so that resuming it asks nothing more
    # Of people: whose answers these are, and the ids of the members who write them.
    respondent = models.ForeignKey(Respondent, models.SET_NULL, null=True, related_name="+")
    writers = models.JSONField(default=list)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "kind"],
                condition=~Q(state__in=["finished", "discarded"]),
                name="one_collection_at_a_time",
            )
        ]


class Call(Changeable):
    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        REFUSED = "refused"
        EMPTY = "empty"
        CUT_OFF = "cut_off"
        FAILED = "failed"

    class Next(models.TextChoices):
        """Whose turn it is in an encounter."""

        RESPONDENT = ""
        PATIENT = "patient"
        LABORATORY = "laboratory"
        PERSON = "person"

    NOT_SENT = "The case was hidden, and not sent."

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="calls")
    respondent = models.ForeignKey(Respondent, models.CASCADE, related_name="calls")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    run = models.PositiveSmallIntegerField(default=1)
    # What a judge is shown, in this order.
    text_1 = models.ForeignKey(BlindedText, models.CASCADE, null=True, related_name="+")
    text_2 = models.ForeignKey(BlindedText, models.CASCADE, null=True, related_name="+")
    outcome = models.CharField(max_length=8, choices=Outcome, blank=True)  # blank while it is owed
    failures = models.PositiveSmallIntegerField(default=0)
    not_before = models.DateTimeField(null=True)
    fault = models.CharField(max_length=200, blank=True)  # in our words, never the endpoint's
    reply = models.JSONField(null=True)  # a `Reply`, until it is sealed
    # Of a case with a chart, which takes many requests: an `Encounter`, until it is sealed.
    encounter = models.JSONField(null=True)
    next = models.CharField(max_length=10, choices=Next, blank=True)

    class Meta:
        indexes = [models.Index(fields=["collection", "outcome", "id"], name="calls_owed")]

    @property
    def is_awaited(self) -> bool:
        return not self.outcome and self.next != self.Next.PERSON

    @classmethod
    def owed(cls, pk: int) -> "models.QuerySet[Call]":
        ended = (Collection.State.FINISHED, Collection.State.DISCARDED)
        return cls.objects.filter(pk=pk, outcome="").exclude(collection__state__in=ended)


class EncounterRules(Changeable):
    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    settings = models.JSONField(default=dict)  # as `EncounterSettings`
    prices = models.JSONField(null=True)  # as they stood at the first encounter
    replied = models.JSONField(default=list)  # the roles whose models can no longer be mended
    is_inherited = models.BooleanField(default=False)  # by a round, whose baseline met them


class SettledOrder(models.Model):
    """What the laboratory's model made of an order. It holds for every system and run."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    key = models.TextField()
    result = models.JSONField()  # as `reviews.encounters.orders.Result`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "key"], name="one_result")]


class Script(models.Model):
    """A case in a clinician's hands, and what they write."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="scripts")
    writer = models.ForeignKey(Member, models.CASCADE, related_name="+")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    text = models.TextField(blank=True)  # until it is sealed
    resources = models.JSONField(default=list)  # that they used
    seconds = models.FloatField(default=0)
    seen_at = models.DateTimeField(null=True)
    submitted_at = models.DateTimeField(null=True)
    given_up = models.BooleanField(default=False)
    call = models.OneToOneField(Call, models.SET_NULL, null=True, related_name="+")  # a work-up's

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "case"], condition=Q(given_up=False), name="one_writer"
            )
        ]


class RemovedCase(models.Model):
    """Who had a case that left a draft, in case it comes back. Its text is not kept."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    likeness = models.JSONField()  # as `cases.lineage.likeness.Likeness`
    writers = models.JSONField(default=list)  # ids of the members who were shown its group
    authors = models.JSONField(default=list)  # of it and of its answers, as a file named them
    sent = models.BooleanField()  # to an endpoint
    hidden = models.BooleanField()


class Rest(models.Model):
    """Until then, an endpoint has asked to be left alone."""

    name = models.CharField(max_length=60, primary_key=True)
    until = models.DateTimeField(default=timezone.now)
