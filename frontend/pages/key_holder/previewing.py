"""A form with a file that is shown as it was read, and stored only on a second click."""

import secrets
from typing import TypeVar

from django.contrib import messages
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict

from annotate.audit.chain import sha256
from cases.models import Member
from frontend.pages.study_page import PageForm, show

_HELD_SECONDS = 3600
_Form = TypeVar("_Form", bound=PageForm)


def form_to_import(request: HttpRequest, member: Member, kind: type[_Form]) -> tuple[_Form, bool]:
    """As it was just posted, or as it was previewed; and whether it is still to be previewed."""
    if not (token := request.POST.get("held")):
        return kind.of(request), True
    if (held := cache.get(name := _name(request, member, token))) is None:
        messages.warning(request, "That preview was used or has expired. Choose the file again.")
        return kind(), True
    cache.delete(name)
    typed, file_name, content = held
    return kind(typed, MultiValueDict({"file": [SimpleUploadedFile(file_name, content)]})), False


def show_preview(
    request: HttpRequest, member: Member, form: PageForm, imported: object
) -> HttpResponse:
    file, token = form.cleaned_data["file"], secrets.token_urlsafe(16)
    held = request.POST.dict(), file.name, b"".join(file.chunks())
    cache.set(_name(request, member, token), held, _HELD_SECONDS)
    return show(request, member, "study/import_preview.html", imported=imported, held=token)


def _name(request: HttpRequest, member: Member, token: str) -> str:
    return f"import:{member.pk}:{sha256(request.path + token)}"
