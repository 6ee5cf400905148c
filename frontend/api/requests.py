import json
import math
import re
from collections.abc import Iterable
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from annotate.accounts.models import ApiToken, User
from annotate.accounts.second_factor import SecondFactorOwed
from annotate.accounts.tokens import use_token
from cases import access
from cases.tables.limits import MEGABYTE, NESTING

_MOST_BYTES = 2 * MEGABYTE
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_GREATEST = 2**53  # Beyond it, readers of JSON no longer agree on a whole number.


class BearerToken(BaseAuthentication):
    """A missing, unknown, expired or revoked token are all answered alike."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        token = use_token(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None or (user := access.account.first(token.user_id)) is None:
            return None
        if access.owes_second_factor(user):
            raise SecondFactorOwed(
                "This account must have a second factor. Set one up at /account/second-factor/, "
                "and then make a new token."
            )
        token.user = user
        return user, token


class StrictJson(JSONParser):
    """Refuses in one place what no database could store, wherever it stands in the body."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        if len(body := stream.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise RequestDataTooBig
        try:
            document = json.loads(body.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not JSON in UTF-8: {error}.") from error
        _check(document, 0)
        return document


def _check(value: Any, depth: int) -> None:
    if depth > NESTING:
        raise ParseError(f"The body is nested more than {NESTING} deep.")
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ParseError("The body holds a NUL character, or half of a surrogate pair.")
    if isinstance(value, int | float) and (abs(value) > _GREATEST or math.isnan(value)):
        raise ParseError("The body holds a number that is too large, or NaN.")
    if isinstance(value, list | dict):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(inner, depth + 1)


class AnyAccept(DefaultContentNegotiation):
    """Each address has one media type, so there is nothing to negotiate."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
