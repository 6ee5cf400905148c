"""The file: a ZIP of the format's number, JSON lines for each table, and `manifest.json`."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from pydantic import BaseModel

from annotate.errors import Refusal

FORMAT = 1
_MARK = "annotate-backup"  # the first member, which holds the format's number
MANIFEST = "manifest.json"
_NAME_OFFSET = 30  # of the first member's name in any ZIP
_SMALL_BYTES = 2**20
_LINE_BYTES = 2**29  # The largest row is an image of 50 megapixels, in Base64.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class TableEntry(BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None  # The audit log holds the ids of deleted rows, so none may come again.


class Manifest(BaseModel):
    made_at: datetime
    program: str
    migrations: list[tuple[str, str]]
    tables: dict[str, TableEntry]
    secret_key: str | None  # if the data folder held it


def new_archive(file: IO[bytes]) -> ZipFile:
    archive = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
    archive.writestr(_MARK, str(FORMAT), ZIP_STORED)
    return archive


def write_table(archive: ZipFile, name: str, lots: Iterable[list[Any]]) -> int:
    """A line is a list of rows. Returns how many rows there were."""
    rows = 0
    with archive.open(_member(name), "w", force_zip64=True) as member:
        for lot in lots:
            member.write(json.dumps(lot, separators=(",", ":"), default=str).encode() + b"\n")
            rows += len(lot)
    return rows


class Reader:
    """Nothing is unpacked to disk, and no more than a line into memory."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path, self._archive = path, archive
        if _MARK not in archive.namelist():
            raise _foreign(path)
        # Other methods unpack a whole block, however large, before they can be stopped.
        if any(m.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for m in archive.infolist()):
            raise self.damaged("it has been packed again, in a way that Annotate does not read")
        with self._reading(_MARK) as member:
            version = int(member.read(20))
        if version > FORMAT:
            raise Refusal(f"{path.name} is in format {version}, which takes a newer Annotate.")
        with self._reading(MANIFEST) as member:
            self.manifest = Manifest.model_validate_json(member.read(_SMALL_BYTES))

    def lots(self, table: str) -> Iterator[list[list[Any]]]:
        entry, rows = self.manifest.tables[table], 0
        with self._reading(_member(table)) as member:
            while line := member.readline(_LINE_BYTES):
                lot = json.loads(line)
                if not isinstance(lot, list) or not all(
                    isinstance(row, list) and len(row) == len(entry.columns) for row in lot
                ):
                    raise ValueError
                rows += len(lot)
                if rows > entry.rows:
                    break
                yield lot
        if rows != entry.rows:
            raise self.damaged(f"{_member(table)} does not have its {entry.rows:,} rows")

    def damaged(self, cause: str) -> Refusal:
        return Refusal(f"{self.path.name} is damaged: {cause}.")

    @contextmanager
    def _reading(self, name: str) -> Iterator[IO[bytes]]:
        """zipfile checks a member's CRC when it reaches the end."""
        try:
            with self._archive.open(name) as member:
                yield member
        except _DAMAGE as error:
            raise self.damaged(f"{name} is missing or cannot be read") from error


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    try:
        begins_as_one = is_backup(path)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    try:
        archive = ZipFile(path)
    except _DAMAGE as error:
        if not begins_as_one:
            raise _foreign(path) from error
        raise Refusal(f"{path.name} is cut short, or its end is damaged. Copy it again.") from error
    with archive:
        yield Reader(path, archive)


def is_backup(path: Path) -> bool:
    """By its beginning alone."""
    with path.open("rb") as file:
        return file.read(_NAME_OFFSET + len(_MARK))[_NAME_OFFSET:] == _MARK.encode()


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


def _foreign(path: Path) -> Refusal:
    return Refusal(f"{path.name} is not a backup that `annotate backup` made.")
