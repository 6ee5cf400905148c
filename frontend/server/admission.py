"""Whether a request's headers show someone who is signed in, before its body has come."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import DatabaseError, connection
from django.http.cookie import parse_cookie

_PATIENCE_SECONDS = 1  # The server's main thread waits for it.
_asking = ThreadPoolExecutor(1, "admission")


def is_signed_in(headers: Mapping[str, str]) -> bool | None:
    """None if the database cannot say."""
    session = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
    token = headers.get("AUTHORIZATION", "").partition(" ")[2].strip()
    if not (session or token):
        return False
    asked = _asking.submit(_look_up, session, token)
    try:
        return asked.result(_PATIENCE_SECONDS)
    except (TimeoutError, DatabaseError):
        asked.cancel()
        return None


def _look_up(session: str, token: str) -> bool:
    # A spawned web process imports this module before the models are ready.
    from annotate.accounts.sessions import is_signed_in_session
    from annotate.accounts.tokens import is_live_token

    try:
        return is_live_token(token) or is_signed_in_session(session)
    finally:
        connection.close()
