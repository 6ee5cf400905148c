"""ZIP files, read within the limits."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from annotate.errors import Refusal
from cases.importing import limits
from cases.importing.problems import quoted


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
            # Reading stops at a member's declared size, so the sum is a true bound.
            if sum(m.file_size for m in members) > limits.FILE_MEGABYTES * limits.MEGABYTE:
                raise Refusal(
                    f"{path.name}: unpacked, the file is over the limit of "
                    f"{limits.FILE_MEGABYTES} MB."
                )
            if len(members) > limits.ARCHIVE_MEMBERS:
                raise Refusal(f"{path.name}: it holds over {limits.ARCHIVE_MEMBERS:,} files.")
            yield archive
    except NotImplementedError as error:
        raise Refusal(
            f"{path.name}: it is compressed in a way that Annotate cannot read. Save it as an "
            "ordinary ZIP or, if it is an Inspect log, convert it to JSON."
        ) from error
    except (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError) as error:
        raise Refusal(
            f"{path.name}: it cannot be unpacked; it is damaged, protected by a password or no ZIP."
        ) from error


def unpack(path: Path, folder: Path) -> list[Path]:
    """Plain files only, and only inside the folder: a link becomes a file that holds its target."""
    files = []
    with opened(path) as archive:
        for member in archive.infolist():
            name = PureWindowsPath(member.filename)  # It splits at either slash, and sees drives.
            if name.anchor or ".." in name.parts or ":" in member.filename:
                raise Refusal(f"{path.name}: {quoted(member.filename)} would lie outside it.")
            if member.filename.endswith(("/", "\\")) or not name.parts:
                continue
            if any(part.startswith((".", "__MACOSX", "~$")) for part in name.parts):
                continue
            files.append(target := folder.joinpath(*name.parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, target.open("xb") as file:
                shutil.copyfileobj(packed, file)
    return sorted(files)
