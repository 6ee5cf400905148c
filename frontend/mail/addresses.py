import socket

from django.conf import settings
from django.urls import reverse

_ADDRESS_FILE = "address"


def site_address(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):  # Not an address that a colleague could open.
        host = socket.gethostname()
    return settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"


def remember_site(site: str) -> None:
    settings.DATA_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
    (settings.DATA_FOLDER / _ADDRESS_FILE).write_text(site)


def last_site() -> str:
    """Where this data folder is served, or last was."""
    note = settings.DATA_FOLDER / _ADDRESS_FILE
    if settings.PUBLIC_URL or not note.exists():
        return site_address("127.0.0.1", 8000)
    return str(note.read_text())


def link_address(token: str, site: str) -> str:
    """A sign-in link. `site` is used where no public address has been set."""
    return (settings.PUBLIC_URL or site.rstrip("/")) + reverse("use_link", args=[token])
