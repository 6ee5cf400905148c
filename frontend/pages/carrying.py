"""What was typed on a page outlives a detour: to sign in again, or to change the language."""

from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.i18n import set_language

_KEY = "carried"
_NOT_ENTERED = ("csrfmiddlewaretoken", "language", "next")
_ADDRESSES = ("login", "email")
_LONGEST_ADDRESS = 254


def carry(request: HttpRequest, page: str) -> None:
    """Keep the posted form for the next visit to that page."""
    entries = request.POST.copy()
    for name in _NOT_ENTERED:
        entries.pop(name, None)
    if entries:
        request.session[_KEY] = [page, entries.urlencode()]


def carried(request: HttpRequest) -> QueryDict:
    """It is given once."""
    is_for_this_page = request.session.get(_KEY, [None])[0] == request.path
    return QueryDict(request.session.pop(_KEY)[1] if is_for_this_page else "")


def entries(request: HttpRequest) -> QueryDict:
    """What the page's form is to hold."""
    return request.POST if request.method == "POST" else carried(request)


@login_not_required
def change_language(request: HttpRequest) -> HttpResponse:
    """On a page with a form, the buttons for languages post that form."""
    typed = {name: request.POST[name] for name in _ADDRESSES if name in request.POST}
    if typed or not request.user.is_authenticated:
        # Of a sign-in only the address is kept: never the password, nor where it would lead.
        posted, request.POST = request.POST, QueryDict(mutable=True)  # type: ignore[assignment]
        kept = {name: said for name, said in typed.items() if 0 < len(said) <= _LONGEST_ADDRESS}
        request.POST.update(kept | {"language": posted.get("language", "")})
    back = set_language(request)
    if back.has_header("Location"):
        carry(request, urlsplit(back["Location"]).path)
    return back
