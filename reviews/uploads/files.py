"""An upload's bytes: into the database, out again for reading, and away."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from django.db.models import Q, Sum
from django.db.models.functions import Length
from django.utils import timezone

from annotate.errors import Refusal
from annotate.jobs.leases import giving_way
from cases.models import Upload, UploadPiece
from cases.tables import limits

LARGE_BYTES = 500_000  # A workbook this size holds a few thousand answers.
_PIECE = 2 * limits.MEGABYTE
_KEPT_FOR = timedelta(days=7)  # when nobody imports or discards them
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_STEM_BYTES = 200


class Kept(Protocol):
    """A row with `pieces`, each of which has a `file` and a `content`."""

    names: Any

    @property
    def pieces(self) -> Any: ...


def keep_files(upload: Kept, files: Iterable[tuple[str, Iterable[bytes]]]) -> list[str]:
    """Returns the names under which they will be read."""
    names: dict[str, str] = {}
    for number, (given, chunks) in enumerate(files):
        name = safe_name(given)
        if name.casefold() in names:
            raise Refusal(f"Two of the files are called {name}. Rename one.")
        if number == limits.FILES:
            raise Refusal(f"The limit is {limits.FILES:,} files at a time.")
        names[name.casefold()] = name
        for content in _pieces(name, chunks):
            with giving_way():
                upload.pieces.create(file=number, content=content)
    if not names:
        raise Refusal("Choose at least one file.")
    return list(names.values())


def _pieces(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    size, waiting = 0, bytearray()
    for chunk in chunks:
        size += len(chunk)
        if size > limits.FILE_MEGABYTES * limits.MEGABYTE:
            raise Refusal(f"{name}: the file is over the limit of {limits.FILE_MEGABYTES} MB.")
        waiting += chunk
        while len(waiting) >= _PIECE:
            yield bytes(waiting[:_PIECE])
            del waiting[:_PIECE]
    yield bytes(waiting)


@contextmanager
def on_disk(upload: Kept) -> Iterator[list[Path]]:
    with TemporaryDirectory(prefix="annotate-") as folder:
        paths = [Path(folder, name) for name in upload.names]
        for pk in list(upload.pieces.order_by("pk").values_list("pk", flat=True)):
            # It may have been discarded meanwhile, and then nobody wants the result.
            for piece in upload.pieces.filter(pk=pk):
                with paths[piece.file].open("ab") as file:
                    file.write(piece.content)
        yield paths


def size_of(upload: Kept) -> int:
    return int(upload.pieces.aggregate(size=Sum(Length("content"), default=0))["size"])


def remove_spent_files() -> None:
    """Those that were stored, discarded or forgotten, or whose study is being deleted."""
    forgotten = Q(created_at__lt=timezone.now() - _KEPT_FOR) & ~Q(
        state__in=(Upload.State.STORING, Upload.State.STORED)
    )
    unwanted = forgotten | Q(study__deleted_at__isnull=False)
    if (found := Upload.objects.filter(unwanted)).exists():
        found.update(hidden=True, state=Upload.State.FAILED)
    gone = Upload.objects.filter(hidden=True, state=Upload.State.FAILED)
    pieces = UploadPiece.objects.filter(Q(upload__in=gone) | Q(upload__state=Upload.State.STORED))
    for pk in list(pieces.values_list("pk", flat=True)):
        with giving_way():
            UploadPiece.objects.filter(pk=pk).delete()
    for upload in gone:
        upload.delete()


def safe_name(given: str) -> str:
    """Without any folder, and with the extension that tells its format."""
    name = PurePosixPath(_UNSAFE.sub("_", given).replace("\\", "/").rpartition("/")[2].strip(". "))
    stem = name.stem.encode()[:_STEM_BYTES].decode(errors="ignore")
    return (stem or "file") + name.suffix[:10]
