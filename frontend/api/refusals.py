from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, JsonResponse
from django.utils.translation import gettext
from rest_framework import exceptions

from annotate.accounts.limits import TooManyAttempts
from annotate.accounts.second_factor import SecondFactorOwed, WrongCode
from annotate.accounts.sign_in import WrongPassword
from annotate.errors import NotFound, Refusal
from frontend.api.errors import error_reply
from reviews.forms.responses import InvalidResponse


def reply_to(error: Exception, context: object) -> JsonResponse | None:
    """None for a fault of ours, which Django then logs."""
    match error:
        case NotFound() | Http404():
            return error_reply(404)
        case InvalidResponse():
            problems = [(name, gettext(text)) for name, text in error.problems.items()]
            return error_reply(400, problems=problems)
        case exceptions.ValidationError():
            return error_reply(400, problems=_flattened(error.detail))
        case WrongPassword():
            return error_reply(403, str(error), code="wrong_password")
        case WrongCode():
            return error_reply(403, str(error), code="wrong_code")
        case SecondFactorOwed():
            return error_reply(403, str(error), code="second_factor_required")
        case TooManyAttempts():
            return error_reply(429, str(error))
        case Refusal():
            return error_reply(409, gettext(str(error)))
        case RequestDataTooBig():
            return error_reply(413)
        case exceptions.NotAuthenticated():
            reply = error_reply(401)
            reply["WWW-Authenticate"] = "Bearer"
            return reply
        case exceptions.APIException():
            return error_reply(error.status_code, str(error.detail))
    return None


def _flattened(detail: Any, place: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            deeper = place if name == "non_field_errors" else f"{place}.{name}".lstrip(".")
            yield from _flattened(inner, deeper)
    elif isinstance(detail, list):
        for number, inner in enumerate(detail):
            yield from _flattened(inner, place if isinstance(inner, str) else f"{place}.{number}")
    else:
        yield place, str(detail)
