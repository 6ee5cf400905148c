"""Files on their way in and out over HTTP."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from cases.models import CaseImage


@contextmanager
def saved_upload(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """Under its own name, which tells its format and appears in errors."""
    with TemporaryDirectory() as folder:
        name = Path(str(upload.name))
        path = Path(folder, name.stem[:50] + name.suffix[:10])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path


def image_reply(image: CaseImage) -> HttpResponse:
    return HttpResponse(image.content, content_type=image.media_type)


def saved_as(name: str, reply: HttpResponseBase) -> HttpResponseBase:
    reply["Content-Disposition"] = content_disposition_header(True, name) or ""
    return reply
