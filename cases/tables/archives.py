import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.problems import quoted

if sys.version_info >= (3, 14):
    from zipfile import ZIP_ZSTANDARD, BadZipFile, ZipFile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError
    from backports.zstd.zipfile import ZIP_ZSTANDARD, BadZipFile, ZipFile

# zipfile raises the middle ones for a cut-off, encrypted or oddly compressed member.
DAMAGE = (
    BadZipFile,
    zipfile.BadZipFile,
    ZstdError,
    zlib.error,
    EOFError,
    RuntimeError,
    UnicodeError,
    OSError,
)


class Budget:
    """What the archives of one import unpack to. Many small ones must not fill the disk either."""

    def __init__(self) -> None:
        self._bytes = self._members = 0

    def spend(self, path: Path) -> None:
        # Whoever reads a damaged file, or one that is no archive, has more to say about it.
        with suppress(*DAMAGE, ValueError), ZipFile(path) as archive:
            check_members(path, archive)
            self._bytes += sum(member.file_size for member in archive.infolist())
            self._members += _files_and_folders(archive)
            if (
                self._bytes > limits.FILE_MEGABYTES * limits.MEGABYTE
                or self._members > limits.ARCHIVE_MEMBERS
            ):
                raise Refusal(
                    f"{path.name}: unpacked, it and the files before it are over the limit of "
                    f"{limits.FILE_MEGABYTES} MB or {limits.ARCHIVE_MEMBERS:,} files. "
                    "Import fewer at a time."
                )


def check_members(path: Path, archive: ZipFile | zipfile.ZipFile) -> None:
    members = archive.infolist()
    # Only with these does reading stop at the declared size, which makes the sum a true bound.
    methods = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if path.suffix.lower() == ".eval":
        methods.add(ZIP_ZSTANDARD)
    if any(member.compress_type not in methods for member in members):
        raise _oddly_compressed(path)
    if sum(member.file_size for member in members) > limits.FILE_MEGABYTES * limits.MEGABYTE:
        raise Refusal(
            f"{path.name}: unpacked, the file is over the limit of {limits.FILE_MEGABYTES} MB."
        )
    if any(len(_parts(member.filename)) > limits.NESTING for member in members):
        raise Refusal(f"{path.name}: its folders are nested more than {limits.NESTING} deep.")
    if _files_and_folders(archive) > limits.ARCHIVE_MEMBERS:
        raise Refusal(f"{path.name}: it holds over {limits.ARCHIVE_MEMBERS:,} files.")


def _files_and_folders(archive: ZipFile | zipfile.ZipFile) -> int:
    """A folder takes room on the disk too, and a name can imply many. It stops past the limit."""
    folders: set[tuple[str, ...]] = set()
    files = 0
    for name in archive.namelist():
        parts = _parts(name)
        folders.update(parts[:depth] for depth in range(1, len(parts)))
        files += bool(parts[-1])
        if files + len(folders) > limits.ARCHIVE_MEMBERS:
            break
    return max(files + len(folders), len(archive.infolist()))


def _parts(name: str) -> tuple[str, ...]:
    return tuple(name.replace("\\", "/").split("/"))


def content_of(archive: ZipFile, name: str) -> bytes:
    """`ZipFile.read` unpacks up to a gigabyte before it looks at the declared size."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def _oddly_compressed(path: Path) -> Refusal:
    return Refusal(
        f"{path.name}: it is compressed in a way that Annotate cannot read. Save it again as an "
        "ordinary ZIP or workbook or, if it is an Inspect log, convert it to JSON."
    )


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            check_members(path, archive)
            yield archive
    except NotImplementedError as error:
        raise _oddly_compressed(path) from error
    except DAMAGE as error:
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
