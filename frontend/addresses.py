from django.conf import settings
from django.urls import reverse


def link_address(token: str, site: str) -> str:
    """A sign-in link. `site` is used where no public address has been set."""
    return (settings.PUBLIC_URL or site.rstrip("/")) + reverse("use_link", args=[token])
