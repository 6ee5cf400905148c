"""Refusing a request that is too large, or too large for a stranger, from its headers.

Waitress puts a whole body on disk before the site sees any of it, so the site's limits come late.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.http.cookie import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from cases.tables.limits import FILE_MEGABYTES, MEGABYTE
from frontend.api.errors import USUAL, error_reply

# Well above the site's own limits for a form and for JSON, whose refusals say more.
_OTHER_MEGABYTES = 16
_STRANGERS_MEGABYTES = 3  # just above the site's limit for a form
_PACKAGING = MEGABYTE  # the form's other fields, and each file's headers
_PATIENCE_SECONDS = 1  # The server's main thread waits for it.
_asking = ThreadPoolExecutor(1, "admission")


class _Refused(Error):
    def __init__(self, status: HTTPStatus, message: str, path: str) -> None:
        super().__init__(message)
        self.code, self.reason = status.value, status.phrase
        self._for_api = path.startswith("/api/")

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        kind, body = "text/plain; charset=utf-8", self.body.encode()
        if self._for_api:
            kind, body = "application/json", error_reply(self.code, self.body).content
        return f"{self.code} {self.reason}", [("Content-Type", kind)], body


class _LimitedParser(HTTPRequestParser):
    path: str
    _is_admitted = False

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        size = max(self.content_length, self.body_bytes_received)  # A chunked body declares none.
        if size > _STRANGERS_MEGABYTES * MEGABYTE and (refusal := self._refusal(size)):
            self.error, self.completed = _Refused(*refusal, self.path), True
            self.expect_continue = False  # Or waitress would ask for the body after all.
        return consumed

    def _refusal(self, size: int) -> tuple[HTTPStatus, str] | None:
        is_upload = self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        what, limit = ("upload", FILE_MEGABYTES) if is_upload else ("request", _OTHER_MEGABYTES)
        if size > limit * MEGABYTE + _PACKAGING * is_upload:
            message = f"The {what} is over the limit of {limit} MB. Nothing was stored."
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message
        if self._is_admitted:
            return None
        if (signed_in := is_signed_in(self.headers)) is None:
            return HTTPStatus.SERVICE_UNAVAILABLE, USUAL[503][1]
        if not signed_in and self.path.startswith("/api/"):
            return HTTPStatus.UNAUTHORIZED, USUAL[401][1]
        if not signed_in:
            return HTTPStatus.FORBIDDEN, "Sign in, and then send it again. Nothing was stored."
        self._is_admitted = True
        return None


class LimitedChannel(HTTPChannel):
    parser_class = _LimitedParser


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
