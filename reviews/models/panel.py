from django.db import models
from django.utils import timezone

from annotate.db.rows import Changeable
from cases.models import Answer, Case, Member
from reviews.models.assignments import Assignment, new_token
from reviews.models.plans import Item


class Profile(Changeable):
    """Every member who reviews has one."""

    class Training(models.TextChoices):
        DUE = "due"
        BEGUN = "begun"
        DONE = "done"  # There was no test.
        PASSED = "passed"
        FAILED = "failed"

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="profile")
    profession = models.CharField(max_length=200, blank=True)
    specialties = models.JSONField(default=list)
    years_in_practice = models.PositiveSmallIntegerField(null=True)
    country = models.CharField(max_length=200, blank=True)
    languages = models.JSONField(default=list)
    conflicts = models.JSONField(default=list)
    time_zone = models.CharField(max_length=64, blank=True)  # blank: the server's
    capacity = models.PositiveIntegerField(null=True)  # most first reviews in the study
    consent = models.TextField(blank=True)  # the text that they accepted

    training = models.CharField(max_length=10, choices=Training, default=Training.DUE)
    round = models.PositiveSmallIntegerField(default=1)  # Each try at the test is a new one.
    tests_failed = models.PositiveSmallIntegerField(default=0)  # since training began

    paused = models.BooleanField(default=False)
    excluded_because = models.TextField(blank=True)
    needs_recheck = models.BooleanField(default=False)  # They may hold work that they should not.
    invited_at = models.DateTimeField(default=timezone.now)
    last_active_at = models.DateTimeField(null=True)  # Only working counts; looking in does not.
    next_reminder_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["member_id"]

    @property
    def has_left(self) -> bool:
        """An imported rater's work was over before they came."""
        member, failed = self.member, self.training == self.Training.FAILED
        return bool(member.removed_at or member.imported or self.excluded_because or failed)

    @property
    def takes_work(self) -> bool:
        """Whether they can be given a slot, or an objection to rule on."""
        return not (self.has_left or self.paused or self.member.rates_unblinded)

    @property
    def standing(self) -> str:
        """In a few words, for the coordinator. Empty for someone who is simply at work."""
        standings = {
            "Removed": self.member.removed_at,
            "Excluded": self.excluded_because,
            "Imported": self.member.imported,
            "Did not pass the test": self.training == self.Training.FAILED,
            "Paused": self.paused,
            "Rates unblinded": self.member.rates_unblinded,
            "Has not signed in": not (self.member.user_id or self.member.simulated),
            "Has not consented": not self.consent,
            "In training": self.training == self.Training.BEGUN,
        }
        return next((words for words, holds in standings.items() if holds), "")


class Bar(models.Model):
    """Something that happened keeps a reviewer from a case, or from one of its answers or items."""

    class Why(models.TextChoices):
        SKIPPED = "skipped"
        ANSWERED = "answered"  # or were given it to answer
        SAW_REVIEWS = "saw_reviews"  # They can still be its third expert.
        INFORMED = "informed"  # of the objection to, or the reviews of, the item that this replaces
        READ_NAMED = "read_named"  # its answers with their systems' names, in an earlier round

    member = models.ForeignKey(Member, models.CASCADE, related_name="bars")
    case = models.ForeignKey(Case, models.CASCADE, related_name="bars")
    answer = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="bars")
    why = models.CharField(max_length=12, choices=Why)


class Notice(models.Model):
    """A page that a reviewer reads before going on: instructions, feedback or an outcome."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="notices")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    # Our own words are translated when they are shown.
    title = models.CharField(max_length=200)
    lines = models.JSONField(default=list)  # [["You got %(right)s", {"right": 3}], ...]
    markdown = models.TextField(blank=True)
    practice = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+")
    read_at = models.DateTimeField(null=True)
