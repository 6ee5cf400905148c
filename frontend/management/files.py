import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from annotate.errors import Refusal


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise Refusal(f"Save {path} as UTF-8.") from error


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
        draft.touch(0o600, exist_ok=False)  # A wrong path should not fail only after long work.
        yield draft
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.is_file():
            draft.unlink()
