"""Pages for a form that was not taken. They hold what was entered, to be sent again."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext, gettext_noop
from django.views import defaults

from annotate.errors import Refusal
from frontend.api.errors import error_reply, is_for_api
from frontend.pages.study_page import user_of
from reviews.assigning.opening import assignment_for
from reviews.forms.fields import fields_of
from reviews.forms.marks import TAGS, entered_marks
from reviews.forms.responses import is_asked
from reviews.showing.blinded import blinded_item

_WITH_THE_FORM = ("review", "undo", "correct", "decide")
_WITH_SECRET_ADDRESSES = (*_WITH_THE_FORM, "object", "skip", "rule", "guess", "write")
_TYPED = {
    "reason": gettext_noop("Why?"),
    "fault": gettext_noop("A note (optional)"),
    "reference": gettext_noop("The reference answer"),
    "cue": gettext_noop("What gave it away?"),
}
_CSRF = "csrfmiddlewaretoken"
_RETRY_SECONDS = 10


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """For a failed CSRF check. A reviewer who signed in again in another tab can send it again.

    No other site knows these pages' addresses, so none can have made the form.
    """
    match, entries = request.resolver_match, []
    if match and match.url_name in _WITH_SECRET_ADDRESSES and (entered := entries_of(request)):
        entries = [*(e for e in entered if e[0] != _CSRF), (_CSRF, get_token(request))]
    return render(request, "403_csrf.html", {"entries": entries}, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler500. It reads neither the database nor the session.

    The form keeps the CSRF token that it came with, which may not have been checked yet.
    """
    outage = _is_outage(sys.exception())
    status = 503 if outage else 500
    if is_for_api(request):
        reply: HttpResponse = error_reply(status)
    else:
        posted = request.method == "POST"
        context = {"outage": outage, "posted": posted, "entries": entries_of(request)}
        reply = HttpResponse(render_to_string("500.html", context), status=status)
    if outage:
        reply["Retry-After"] = _RETRY_SECONDS
    add_never_cache_headers(reply)
    return reply


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler400, which is also where a session that could not be saved ends up."""
    if _is_outage(exception):
        return server_error(request)
    return defaults.bad_request(request, exception)


def _is_outage(error: BaseException | None) -> bool:
    """Whether the database is away or busy, or a disk is full."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    is_database = isinstance(error, OperationalError | InterfaceError)
    return is_database or (error is not None and _is_outage(error.__context__))


def entries_of(request: HttpRequest) -> list[tuple[str, str]]:
    """None of a form with a file or a secret, since without those it would mean something else."""
    try:
        entries = [(name, value) for name, values in request.POST.lists() for value in values]
    except Exception:  # Reading the body may be the very thing that failed.
        return []
    has_secret = any(value and _is_secret(name) for name, value in entries)
    return [] if has_secret or request.FILES else entries


def _is_secret(name: str) -> bool:
    """A study's own questions are named after their side, as in a-code."""
    return "-" not in name and ("password" in name or name == "code")


def entered_in(request: HttpRequest) -> list[tuple[str, str]]:
    """Each question or marked passage, with what was said of it."""
    match, response = request.resolver_match, dict(request.POST.lists())
    if not (response and match and match.url_name in _WITH_SECRET_ADDRESSES):
        return []
    if match.url_name not in _WITH_THE_FORM:
        typed = [(gettext(asked), request.POST.get(name, "")) for name, asked in _TYPED.items()]
        return [(asked, said.strip()) for asked, said in typed if said.strip()]
    try:
        item = blinded_item(assignment_for(user_of(request), match.kwargs["token"]))
    except Refusal:
        return []
    rows = []
    for field in fields_of(item.form, item.wording):
        if is_asked(field, response):
            labels = {str(option.value): option.label for option in field.options}
            given = [labels.get(value, value) for value in response.get(field.name, ())]
            rows.append((field.title, "\n".join(given)))
    for mark in entered_marks(response):
        tag = gettext(TAGS[mark["tag"]]) if mark["tag"] in TAGS else ""
        rows.append((f"“{mark['quote']}”", f"{tag}\n{mark['comment']}".strip() or "–"))
    rows.append((gettext("Why?"), request.POST.get("reason", "")))
    return [(asked, said.strip()) for asked, said in rows if said.strip()]
