from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

_WITH_SECRET_ADDRESSES = ("review", "undo", "correct", "object", "skip", "decide", "rule", "guess")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """For a failed CSRF check. A reviewer who signed in again in another tab can send it again.

    No other site knows these pages' addresses, so none can have made the form.
    """
    match, entries = request.resolver_match, []
    if match and match.url_name in _WITH_SECRET_ADDRESSES:
        entered = request.POST.lists()
        entries = [(name, v) for name, values in entered if "csrf" not in name for v in values]
    return render(request, "403_csrf.html", {"entries": entries}, status=403)
