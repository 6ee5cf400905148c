"""What accounts need done in the background."""

from django.utils import timezone

from annotate.accounts.models import CacheEntry
from annotate.accounts.sessions import SessionStore


def sweep_accounts() -> None:
    SessionStore.clear_expired()
    CacheEntry.objects.filter(expires__lt=timezone.now()).delete()
