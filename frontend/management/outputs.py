"""Which of Annotate's outputs a file is, if any. Only one of the same kind may be replaced."""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from annotate.operations.backup.archive import is_backup

# JSON ignores it. Without it, blinded answers would look like the file that they came from.
BLINDED_LINE_END = "\t\n"

_BOM = rb"(?:\xef\xbb\xbf)?"
_OWN_PAGE = rb"<!doctype html>.{,400}content=\"default-src 'none'; style-src 'unsafe-inline'\""
_BEGINNINGS = {
    "ratings": _BOM + b"format_version,simulated,case,group,",
    "marks": _BOM + b"format_version,simulated,review,",
    "judges' ratings": _BOM + b"format_version,judge,",
    "a reference standard": _BOM + b"format_version,case,question,reference,",
    "answers with their verdicts": _BOM + b"case_id,system,question,answer,blinded_answer,outcome,",
    "a map": _BOM + b"format_version,system,snapshot,",
    "a dictionary": _BOM + b"column,holds\r?\n",
    "a record": rb'{\s*"format_version": \d+,\s*"number":',
    "a report as JSON": rb'{\s*"format_version": \d+,\s*"(?:method_version|study)":',
    "a report as HTML": _OWN_PAGE,
    "a report as PDF": rb"%PDF-",
    "blinded answers": rb'{"case_id": ',
}
# What some members of the ZIP hold. Word and Excel name the author when they save a file.
_NO_AUTHOR = {"docProps/core.xml": rb"<dc:creator></dc:creator>.*<cp:lastModifiedBy(/>|><)"}
_ARCHIVES = {
    "a bundle": {"datapackage.json": b'"annotate-blind '},
    "a site": {"dictionary.csv": b"column,holds", "index.html": b"<!doctype"},
    "plots": {"plot-1.svg": b"<svg ", "plot-1.png": b"PNG"},
    "a workbook": {"xl/workbook.xml": b'<sheet name="Data dictionary"'} | _NO_AUTHOR,
    "a report for Word": {"word/document.xml": b""} | _NO_AUTHOR,
}
_PEEK_BYTES = 2**20


def kind_of(path: Path) -> str | None:
    if is_backup(path):
        return "a backup"
    with path.open("rb") as file:
        start = file.read(1000)
        kind = next(
            (k for k, mark in _BEGINNINGS.items() if re.match(mark, start, re.DOTALL)), None
        )
        file.seek(max(0, path.stat().st_size - _PEEK_BYTES))
        end = file.read()
    if kind == "blinded answers":
        return kind if end.endswith(BLINDED_LINE_END.encode()) else None
    if kind == "a report as PDF":
        return kind if b"/Creator(Typst " in end and b">en-GB<" in end else None
    return kind or _kind_of_archive(path)


def _kind_of_archive(path: Path) -> str | None:
    unreadable = suppress(BadZipFile, NotImplementedError, RuntimeError, zlib.error)
    with unreadable, ZipFile(path) as archive:
        for kind, marks in _ARCHIVES.items():
            if marks.keys() <= {*archive.namelist()} and all(
                re.search(mark, archive.open(member).read(_PEEK_BYTES))
                for member, mark in marks.items()
            ):
                return kind
    return None
