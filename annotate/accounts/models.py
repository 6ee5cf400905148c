from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from annotate.db.rows import Changeable


class User(AbstractBaseUser, Changeable):
    name = models.CharField(max_length=200)
    # Null until its owner sets a password: a link alone is enough to review.
    email = models.EmailField(unique=True, null=True)  # noqa: DJ001
    creates_studies = models.BooleanField(default=False)  # the first account, and coordinators
    has_second_factor = models.BooleanField(default=False)
    # A digest of who they are at the single sign-on provider.
    sign_on_id = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    # Sessions and reset links belong to one generation, and end with it.
    generation = models.PositiveIntegerField(default=0)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.generation}"

    @property
    def can_sign_in_again(self) -> bool:
        """Without a new link."""
        return self.has_usable_password() or bool(self.sign_on_id)


class Scope(models.TextChoices):
    """What a token may be used for. It never adds to what its owner's roles allow."""

    READ = "read", "Read: progress, lists, reports and exports"
    MANAGE = "manage", "Manage: read, and set up, run, lock and delete studies"
    KEY = "key", "Key: read, and import answers, see their originals and unblind"
    REVIEW = "review", "Review: do your own reviewing"


class ApiToken(models.Model):
    """Only its digest is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]


class LinkRequest(models.Model):
    """Someone asked for a link by mail. Whether the address is known is a task's to find out."""

    address = models.EmailField(unique=True)
    language = models.CharField(max_length=10)
    asked_at = models.DateTimeField(default=timezone.now)


class CacheEntry(models.Model):
    """The table of Django's database cache. As a model, it is migrated and swept like any other."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)
