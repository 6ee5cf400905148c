"""A ZIP that a Frictionless data package describes, with the size and digest of each file."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from annotate.errors import Refusal

FORMAT_VERSION = 1
DESCRIPTOR = "datapackage.json"
MOST_MEGABYTES = 2_000  # unpacked
_MEDIA_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "toml": "application/toml",
}


class Differs(Refusal):
    """The first thing in a bundle that is not as it should be."""


def write_package(path: Path, about: Mapping[str, Any], files: Iterable[tuple[str, str]]) -> None:
    resources = []
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, text in files:
            archive.writestr(name, content := text.encode())
            resources.append(_resource(name, content))
        package = {"profile": "data-package", "format_version": FORMAT_VERSION, **about}
        archive.writestr(DESCRIPTOR, json.dumps(package | {"resources": resources}, indent=1))


def _resource(name: str, content: bytes) -> dict[str, Any]:
    extension = PurePosixPath(name).suffix[1:]
    return {
        "name": name.replace("/", "-"),
        "path": name,
        "type": {"csv": "table", "json": "json"}.get(extension, "file"),  # or a tool guesses
        "format": extension,
        "mediatype": _MEDIA_TYPES[extension],
        "encoding": "utf-8-sig" if extension == "csv" else "utf-8",
        "bytes": len(content),
        "hash": f"sha256:{hashlib.sha256(content).hexdigest()}",
    }


class Package:
    """Nothing is unpacked onto the disk."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive, self.names = archive, archive.namelist()
        if sum(entry.file_size for entry in archive.infolist()) > MOST_MEGABYTES * 2**20:
            raise Refusal(f"Unpacked, it would be over the limit of {MOST_MEGABYTES:,} MB.")
        if DESCRIPTOR not in self.names:
            raise Refusal(
                f"It has no {DESCRIPTOR} at its top, so it is no evidence bundle. "
                "If it was unpacked and zipped again, give the original ZIP."
            )
        self.about = json.loads(self.text(DESCRIPTOR))
        if (version := self.about["format_version"]) != FORMAT_VERSION:
            raise Refusal(f"Its format is version {version}, which takes a newer Annotate.")

    def text(self, name: str) -> str:
        if name not in self.names:
            raise Differs(f"{name} is missing.")
        return self._archive.read(name).decode()

    def check_digests(self) -> None:
        listed = [resource["path"] for resource in self.about["resources"]]
        for resource in self.about["resources"]:
            name = resource["path"]
            if _resource(name, self.text(name).encode())["hash"] != resource["hash"]:
                raise Differs(f"{name} does not have the digest that {DESCRIPTOR} gives.")
        if sorted(self.names) != sorted({*listed, DESCRIPTOR}):
            raise Differs(f"The ZIP has a file twice, or one that {DESCRIPTOR} does not list.")

    def check_resources(self) -> None:
        """What else it says of each file, by which a tool would read it."""
        for resource in self.about["resources"]:
            if resource != _resource(name := resource["path"], self.text(name).encode()):
                raise Differs(f"{name} is not as {DESCRIPTOR} describes it.")


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    try:
        with ZipFile(path) as archive:
            yield Package(archive)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error
    except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise Refusal(f"{path.name} is not a ZIP, or is damaged: {error}.") from error
