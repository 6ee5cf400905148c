"""What the pages of a study share: who is asking, and how a form hands over to an action."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, Self, cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext_lazy

from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from cases import access
from cases.models import Member
from frontend.pages.carrying import carried
from reviews.forms.responses import MAX_TEXT

StrOrPromise = Any  # Django's lazy translations have no public type.
View = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)  # The middleware lets nobody else this far.


def study_page(right: access.Right) -> Callable[[View], View]:
    """Give the view, in place of the study's slug, the member who has this right in it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def page(request: HttpRequest, slug: str, **route: Any) -> HttpResponseBase:
            member = access.member_of(user_of(request), slug, right)
            if right is not access.reviews:  # Only reviewers' pages are translated.
                translation.activate(settings.LANGUAGE_CODE)
            return view(request, member, **route)

        return page

    return decorate


def show(request: HttpRequest, member: Member, template: str, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "study": member.study, **context})


def done(
    request: HttpRequest, member: Member, message: str, page: str = "overview", *route: object
) -> HttpResponse:
    """Go on to a page of the study, which says what was done."""
    messages.success(request, message)
    return redirect(page, member.study.slug, *route)


class PageForm(forms.Form):
    use_required_attribute = False  # Our own messages are clearer than the browser's.

    @classmethod
    def of(cls, request: HttpRequest, action: str | None = None, **options: Any) -> Self:
        """On a page with several forms, each has its `action`, which its button posts."""
        if request.method == "POST" and action in (None, request.POST.get("action")):
            return cls(request.POST, request.FILES, **options)
        form, kept = cls(**options), carried(request)
        for name, field in form.fields.items() if kept else ():
            form.initial[name] = field.widget.value_from_datadict(kept, request.FILES, name)
        return form

    def __getitem__(self, name: str) -> forms.BoundField:
        """Without `maxlength`, at which a browser cuts a text unasked. A long one gets an error."""
        field = super().__getitem__(name)
        field.field.widget.attrs.pop("maxlength", None)
        return field

    def offer(self, field: str, choices: Mapping[Any, object]) -> None:
        cast(forms.ChoiceField, self.fields[field]).choices = list(choices.items())

    @contextmanager
    def showing_refusals(
        self, split: Callable[[Refusal], list[str]] | None = None
    ) -> Iterator[None]:
        """A refusal comes back on the form, with everything that was typed."""
        try:
            yield
        except NotFound:
            raise
        except Refusal as refusal:
            for problem in split(refusal) if split else [translation.gettext(str(refusal))]:
                self.add_error(None, problem)


class LinesField(forms.CharField):
    """Without the CRLF that browsers send, which would part a text from its translation."""

    widget = forms.Textarea({"rows": 4})

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


def reason_field(label: StrOrPromise, help_text: StrOrPromise = "") -> forms.CharField:
    """Never required here: the action decides whether it needs one."""
    widget = forms.Textarea({"rows": 2})
    return optional_line(label, help_text, max_length=1000, widget=widget)


def remark_field(label: StrOrPromise, help_text: StrOrPromise) -> forms.CharField:
    """A reviewer's own words, which may be as long as a comment in a review."""
    return LinesField(label=label, help_text=help_text, required=False, max_length=MAX_TEXT)


def optional_line(
    label: StrOrPromise, help_text: StrOrPromise = "", max_length: int = 200, **options: Any
) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=max_length, **options
    )


def optional_day(label: str, help_text: str = "") -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, help_text=help_text, required=False, widget=widget)


def tick(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def one_of(label: StrOrPromise) -> forms.ChoiceField:
    """The page offers its choices."""
    unchosen = {"required": gettext_lazy("Choose one.")}
    return forms.ChoiceField(label=label, widget=forms.RadioSelect, error_messages=unchosen)
