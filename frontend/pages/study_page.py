"""What the pages of a study share: who is asking, and how a form hands over to an action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Self, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from cases import access
from cases.models import Member

View = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)  # The middleware lets nobody else this far.


def study_page(right: access.Right) -> Callable[[View], View]:
    """Give the view, in place of the study's slug, the member who has this right in it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **route: Any) -> HttpResponseBase:
            return view(request, access.member_of(user_of(request), slug, right), **route)

        return page

    return decorate


def show(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "study": member.study, **context})


class PageForm(forms.Form):
    use_required_attribute = False  # Our own messages are clearer than the browser's.

    @classmethod
    def of(cls, request: HttpRequest, **options: Any) -> Self:
        return cls(request.POST if request.method == "POST" else None, **options)

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """A refusal comes back on the form, with everything that was typed."""
        try:
            yield
        except NotFound:
            raise
        except Refusal as refusal:
            self.add_error(None, str(refusal))


def reason_field(label: str, help_text: str = "") -> forms.CharField:
    """Never required here: the action decides whether it needs one."""
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 2}),
    )
