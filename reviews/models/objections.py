from django.db import models
from django.utils import timezone

from cases.models import Member
from reviews.models.assignments import Assignment, new_token


class Objection(models.Model):
    class About(models.TextChoices):
        ITEM = "item", "This item"
        REFERENCE = "reference", "The reference answer"
        FORM = "form", "The questions or instructions"
        CORRECTION = "correction", "My own review"

    class Outcome(models.TextChoices):
        ACCEPTED = "accepted", "Accept the correction"
        PASSED_ON = "passed_on", "Uphold it, and ask the coordinator to amend the protocol"
        CORRECTED = "corrected", "Correct the reference, and have the case reviewed again"
        AGAIN = "again", "Have the item reviewed again"
        ANNULLED = "annulled", "Annul the item"
        REJECTED = "rejected", "Reject it"

    assignment = models.ForeignKey(Assignment, models.RESTRICT, related_name="objections")
    about = models.CharField(max_length=12, choices=About)
    reason = models.TextField()
    correction = models.JSONField(null=True)  # [[question, target, value], ...]
    raised_at = models.DateTimeField(default=timezone.now)

    adjudicator = models.ForeignKey(Member, models.RESTRICT, null=True, related_name="rulings")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    taken_up_at = models.DateTimeField(null=True)
    # Everyone who has taken it up. None of them is blind to the item any more.
    seen_by = models.ManyToManyField(Member, related_name="+")
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    ruling = models.TextField(blank=True)
    ruled_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "about"],
                condition=models.Q(outcome=""),
                name="one_pending_objection",
            )
        ]

    @property
    def status(self) -> str:
        """For the objector."""
        what = "Correction" if self.about == self.About.CORRECTION else "Objection"
        states = {"": "waiting for an adjudicator", self.Outcome.REJECTED: "not upheld"}
        return f"{what} {states.get(self.outcome, 'upheld')}"
