"""Refusing a request that is too large, from its headers.

Waitress puts a whole body on disk before the site sees any of it, so the site's limits come late.
"""

from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from cases.importing.limits import FILE_MEGABYTES, MEGABYTE
from frontend.api.errors import error_reply

# Well above the site's own limits for a form and for JSON, whose refusals say more.
_OTHER_MEGABYTES = 16
_PACKAGING = MEGABYTE  # the form's other fields, and each file's headers


class _TooLarge(RequestEntityTooLarge):
    def __init__(self, message: str, path: str) -> None:
        super().__init__(message)
        self._for_api = path.startswith("/api/")

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        kind, body = "text/plain; charset=utf-8", self.body.encode()
        if self._for_api:
            kind, body = "application/json", error_reply(self.code, self.body).content
        return f"{self.code} {self.reason}", [("Content-Type", kind)], body


class _LimitedParser(HTTPRequestParser):
    path: str

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        size = max(self.content_length, self.body_bytes_received)  # A chunked body declares none.
        if size > _OTHER_MEGABYTES * MEGABYTE and (message := self._over_limit(size)):
            self.error, self.completed = _TooLarge(message, self.path), True
            self.expect_continue = False  # Or waitress would ask for the body after all.
        return consumed

    def _over_limit(self, size: int) -> str | None:
        if not self.headers.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data"):
            return f"The request is over the limit of {_OTHER_MEGABYTES} MB. Nothing was stored."
        if size > FILE_MEGABYTES * MEGABYTE + _PACKAGING:
            return f"The upload is over the limit of {FILE_MEGABYTES} MB. Nothing was stored."
        return None


class LimitedChannel(HTTPChannel):
    parser_class = _LimitedParser
