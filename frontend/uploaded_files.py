from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile


@contextmanager
def saved_upload(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """Under its own name, which tells its format and appears in errors."""
    with TemporaryDirectory() as folder:
        name = Path(str(upload.name))
        path = Path(folder, name.stem[:50] + name.suffix[:10])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path
