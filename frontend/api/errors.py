from collections.abc import Iterable

from django.http import HttpRequest, JsonResponse

from annotate.errors import NotFound

USUAL = {
    400: ("invalid", "The request is not valid."),
    401: ("not_authenticated", "Send a live token, as “Authorization: Bearer TOKEN”."),
    403: ("scope_missing", "The token lacks the scope for this."),
    404: ("not_found", str(NotFound())),
    405: ("method_not_allowed", "This address does not take that method."),
    409: ("refused", "The study’s state or rules do not allow this."),
    413: ("too_large", "The request is too large."),
    415: ("unsupported_media_type", "This address does not take that Content-Type."),
    429: ("too_many_attempts", "Too many attempts. Try again later."),
    500: ("server_error", "Something went wrong. The server’s log says what."),
    503: ("unavailable", "The database is busy, full or out of reach. Try again shortly."),
}


def is_for_api(request: HttpRequest) -> bool:
    return f"{request.path_info}/".startswith("/api/")


def error_reply(
    status: int, message: str = "", *, code: str = "", problems: Iterable[tuple[str, str]] = ()
) -> JsonResponse:
    usual_code, usual_message = USUAL.get(status, USUAL[500 if status >= 500 else 400])
    error = {
        "code": code or usual_code,
        "message": message or usual_message,
        "problems": [{"field": field, "message": text} for field, text in problems],
    }
    return JsonResponse({"error": error}, status=status)
