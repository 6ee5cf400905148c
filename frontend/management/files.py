import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from annotate.errors import Refusal
from annotate.settings.database import DATABASE_NAME
from frontend.management.outputs import kind_of


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise Refusal(f"Save {path} as UTF-8.") from error


def require_html(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise Refusal("--out writes a web page, so its name must end in .html.")


def write_file(path: Path, chunks: Iterable[str]) -> None:
    with draft_for(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(chunks)


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """Where to write, so that `path` gets the whole file or keeps whatever was there.

    Nearly all of them hold the key, originals or ratings, so only their owner can read them.
    """
    draft = path.parent / f".{path.name}.{secrets.token_hex(4)}.part"
    try:
        earlier = _earlier_output_at(path)
        draft.touch(0o600, exist_ok=False)  # A wrong path should not fail only after long work.
        yield draft
        if earlier and earlier != kind_of(draft):
            raise Refusal(f"{path} holds {earlier}, which this would replace. Choose another name.")
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.is_file():
            draft.unlink()


def _earlier_output_at(path: Path) -> str | None:
    """None if there is nothing to lose."""
    own = settings.DATA_FOLDER.resolve()
    folder = path.parent.resolve()
    if (folder.is_relative_to(own) and own.exists()) or (folder / DATABASE_NAME).exists():
        raise Refusal(f"{path} is in a data folder. Write to somewhere outside it.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    if path.is_file() and (kind := kind_of(path)):
        return kind
    raise Refusal(f"{path} exists, and is no earlier output of Annotate's. Choose another name.")
