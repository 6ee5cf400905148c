from collections.abc import Iterable
from pathlib import Path

from annotate.errors import Refusal


def write_file(path: Path, chunks: Iterable[str]) -> None:
    """Write the whole file, or leave whatever was there."""
    draft = path.parent / f".{path.name}.part"
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(chunks)
        draft.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.is_file():
            draft.unlink()
