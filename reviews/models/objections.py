from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotate.db.rows import Changeable
from cases.models import Member
from reviews.models.assignments import Assignment, new_token


class Objection(Changeable):
    class About(models.TextChoices):
        ITEM = "item", _("This item")
        REFERENCE = "reference", _("The reference answer")
        FORM = "form", _("The questions or instructions")
        CORRECTION = "correction", _("My own review")

    class Outcome(models.TextChoices):
        ACCEPTED = "accepted", _("Accept the correction")
        PASSED_ON = "passed_on", _("Uphold it, and ask the coordinator to amend the protocol")
        CORRECTED = "corrected", _("Correct the reference, and have the case reviewed again")
        AGAIN = "again", _("Have the item reviewed again")
        ANNULLED = "annulled", _("Annul the item")
        REJECTED = "rejected", _("Reject it")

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
        states = {"": _("Waiting for an adjudicator"), self.Outcome.REJECTED: _("Not upheld")}
        state = states.get(self.outcome, _("Upheld"))
        return f"{self.get_about_display()}: {state}"
