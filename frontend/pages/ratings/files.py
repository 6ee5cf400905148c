"""One address for each purpose, which shows the account's own files at the step they are in."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.safestring import mark_safe

from adjudication.external.uploads import steps
from adjudication.external.uploads.choices import Choices
from adjudication.external.uploads.steps import Purpose, State
from adjudication.models import RatingUpload
from cases import access
from cases.models import Member
from cases.tables import limits
from cases.tables.readers import READERS
from frontend.pages.ratings.choices_form import ChoicesForm
from frontend.pages.ratings.wording import in_the_pages_words
from frontend.pages.study_page import PageForm, done, study_page, user_of
from frontend.reporting.standalone import standalone_page
from frontend.transfers import saved_as
from reviews.protocol.document import Protocol

_TITLES = {
    Purpose.AGREEMENT: "Agreement between raters",
    Purpose.RANK: "Ranking from votes",
    Purpose.IMPORT: "Import ratings",
}
Show = Callable[..., HttpResponse]


def agreement(request: HttpRequest) -> HttpResponseBase:
    return _page(request, Purpose.AGREEMENT)


def rank(request: HttpRequest) -> HttpResponseBase:
    return _page(request, Purpose.RANK)


@study_page(access.holds_key)
def import_page(request: HttpRequest, member: Member) -> HttpResponseBase:
    questions = Protocol.stored(member.study.protocol).form.as_rated()
    return _page(request, Purpose.IMPORT, member, study=member.study, questions=questions)


def _page(
    request: HttpRequest, purpose: Purpose, member: Member | None = None, **context: Any
) -> HttpResponseBase:
    translation.activate("en")  # Only reviewers' pages are translated.
    upload = steps.upload_of(user_of(request), purpose, member)
    context |= {"member": member, "upload": upload, "purpose": purpose, "title": _TITLES[purpose]}
    context |= {"base": "study/base.html" if member else "base.html", "hours": steps.KEPT_HOURS}
    show = partial(_show, request, context)
    if upload and member and upload.state == State.DONE:
        steps.discard(upload)
        return done(request, member, " ".join([upload.result["summary"], *upload.result["notes"]]))
    turn = request.POST.get("turn")
    if turn and (upload is None or turn != _turn(upload)):
        messages.info(request, "That page was out of date. This is how things stand.")
        return redirect(request.path)
    if upload is None or (request.method == "POST" and not turn):
        return _receiving(request, purpose, member, show)
    if request.POST.get("action") == "discard":
        steps.discard(upload)
        return redirect(request.path)
    if upload.state in (State.READING, State.WORKING):
        return show("waiting")
    if upload.state == State.DONE:
        return _figures(request, upload, show)
    return _choosing(request, upload, show)


def _show(request: HttpRequest, context: dict[str, Any], name: str, **more: Any) -> HttpResponse:
    return render(request, f"ratings/{name}.html", context | more)


def _turn(upload: RatingUpload) -> str:
    """Choices made on a page in another tab may be about other files."""
    return f"{upload.kept_until.timestamp()}-{upload.turn}"


def _receiving(
    request: HttpRequest, purpose: Purpose, member: Member | None, show: Show
) -> HttpResponse:
    form = PageForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            files = [(str(file.name), file.chunks()) for file in request.FILES.getlist("files")]
            steps.receive(user_of(request), purpose, files, member)
            return redirect(request.path)
    return show("files", form=form, accepted=",".join(READERS), megabytes=limits.FILE_MEGABYTES)


def _choosing(request: HttpRequest, upload: RatingUpload, show: Show) -> HttpResponse:
    form, preview = ChoicesForm.of(request, upload=upload), upload.preview
    if form.is_valid():
        with form.showing_refusals():
            if request.POST.get("action") == "go" and form.is_unchanged():
                steps.go_on(upload)
            else:  # Nothing is computed or stored on a reading that has not been shown.
                steps.choose(upload, form.choices())
            return redirect(request.path)
    return show(
        "choices",
        form=form,
        turn=_turn(upload),
        preview=preview,
        problems=[*map(in_the_pages_words, preview.get("problems", ()))],
        lines=[*map(in_the_pages_words, (*preview.get("lines", ()), *preview.get("notes", ())))],
    )


def _figures(request: HttpRequest, upload: RatingUpload, show: Show) -> HttpResponseBase:
    if request.method == "POST":
        steps.choose(upload, Choices.of(upload.choices))
        return redirect(request.path)
    html = mark_safe(in_the_pages_words(upload.result["html"]))  # `html_of` has escaped it.
    if (download := request.GET.get("download")) == "json":
        reply = HttpResponse(upload.result["json"], content_type="application/json")
        return saved_as(f"{upload.purpose}.json", reply)
    if download == "html":
        reply = HttpResponse(standalone_page(_TITLES[Purpose(upload.purpose)], html))
        return saved_as(f"{upload.purpose}.html", reply)
    return show("figures", report=html, turn=_turn(upload))
