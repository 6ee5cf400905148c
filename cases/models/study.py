from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotate.db.rows import Changeable


class Study(Changeable):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        LOCKED = "locked"
        UNBLINDED = "unblinded"

    slug = models.SlugField(unique=True)
    # With every default written out, so that a later change of default cannot alter a study.
    protocol = models.JSONField()
    state = models.CharField(max_length=12, choices=State, default=State.DRAFT)
    simulated = models.BooleanField(default=False)
    # Of the imported content: how `annotate start` knows the study again. Blank with none.
    source_digest = models.CharField(max_length=64)
    seed = models.CharField(max_length=64)  # secret until unblinding
    bootstrap_seed = models.PositiveIntegerField()  # public
    exports_hidden = models.BooleanField(default=False)  # the text of hidden cases
    published_splits = models.JSONField(default=list)  # whose cases the static site shows
    published_parts = models.JSONField(null=True)  # as in `cases.lineage.publication`
    created_at = models.DateTimeField(default=timezone.now)
    launched_at = models.DateTimeField(null=True)
    locked_at = models.DateTimeField(null=True)
    early_lock_reason = models.TextField(blank=True)
    unblinded_at = models.DateTimeField(null=True)
    archived_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)  # Nobody can reach it, and its rows are going.

    @property
    def title(self) -> str:
        return str(self.protocol["study"]["title"])


class Member(Changeable):
    class Mail(models.TextChoices):
        DUE = "due"
        SENT = "sent"
        REFUSED = "refused"

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    # Null until the invitation is accepted, and always for a simulated reviewer.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="memberships"
    )
    name = models.CharField(max_length=200)
    email = models.EmailField(blank=True)  # where the invitation and reminders go
    invitation_mail = models.CharField(max_length=10, choices=Mail, blank=True)
    pseudonym = models.CharField(max_length=12)
    holds_key = models.BooleanField(default=False)
    coordinates = models.BooleanField(default=False)
    observes = models.BooleanField(default=False)
    reviews = models.BooleanField(default=False)
    adjudicates = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    imported = models.BooleanField(default=False)  # Their ratings were collected elsewhere.
    rates_unblinded = models.BooleanField(default=False)  # with the key, in a declared pilot
    invited_by = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    removed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_membership"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="distinct_pseudonyms"),
            models.CheckConstraint(
                condition=~Q(holds_key=True, reviews=True, rates_unblinded=False),
                name="key_holders_do_not_review",
            ),
            models.CheckConstraint(
                condition=~Q(adjudicates=True, reviews=False), name="adjudicators_are_reviewers"
            ),
        ]


class SignInLink(models.Model):
    """An invitation, or a way back in. It works once, and only its digest is stored."""

    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="links")
    # A reset link has no member. It opens this account, until the account's sign-in changes.
    # A member's link has one only if that account, already signed in, joined with it.
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    generation = models.PositiveIntegerField(null=True)
    digest = models.CharField(max_length=64, unique=True)
    issued_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    is_rescue = models.BooleanField(default=False)  # for a key holder, which every report states
    expires_at = models.DateTimeField()
    used_in = models.CharField(max_length=64, blank=True)  # a digest that tells browsers apart
