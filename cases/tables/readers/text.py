import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.problems import quoted
from cases.tables.readers.code_pages import garbled_place

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_JUDGED_BYTES = 16 * limits.MEGABYTE
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_FENCE = re.compile(r"```[a-zA-Z]*\s*?(?:[\r\n]|$)")
_LINE = re.compile(r"[^\r\n]+(?:\r*\n|\r)?|\r?\n|\r")


def read_lines(path: Path) -> tuple[Iterator[str], tuple[str, ...]]:
    """The file's lines, and any note on how it was read.

    They are streamed: one emoji would make the whole text take four bytes a character.
    """
    try:
        with path.open("rb") as file:
            start = file.read(_JUDGED_BYTES)
    except OSError as error:
        raise Refusal(f"{path.name}: the file cannot be read ({error.strerror}).") from error
    end = len(start)
    if end == _JUDGED_BYTES:  # Not within a character.
        end = next((at for at in range(end, 0, -4) if start[at - 1] < 0x80), end)
    # An empty sample turns off the statistics, which misjudge short files. What remains is
    # exact: a byte-order mark decides, then valid UTF-8, then Windows-1252.
    match = from_bytes(
        start[:end], cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None or _is_binary(text := str(match)):
        raise Refusal(
            f"{path.name}: this is not text in UTF-8, UTF-16 or Windows-1252; it is binary, "
            "damaged or in another encoding. Save it as UTF-8, or, if it is a workbook, "
            "give it the extension .xlsx."
        )
    if not text or text.isspace():
        raise Refusal(f"{path.name}: the file is empty.")
    if match.encoding == "cp1252" and (sample := garbled_place(text)):
        raise Refusal(
            f"{path.name}: it seems to be in an old encoding other than Windows-1252, which gives "
            f' {quoted(sample)}. Save it as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx.'
        )
    note = "The file was read as Windows-1252. If its accents look wrong, save it as UTF-8."
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    found = _streamed(path, encoding)
    return _unfenced(found) if _FENCE.match(text) else found, (
        note,
    ) if encoding == "cp1252" else ()


def _streamed(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            while block := file.read(limits.MEGABYTE) + file.readline():
                yield from lines(block)
    except UnicodeError as error:
        raise Refusal(
            f"{path.name}: its encoding changes part of the way through. Save it as UTF-8."
        ) from error


def _unfenced(found: Iterator[str]) -> Iterator[str]:
    """A table that was copied from a chat keeps its code fence. Rows keep their numbers."""
    held = ["\n"]
    for line in islice(found, 1, None):
        if line.strip():
            yield from held
            held.clear()
        held.append(line)
    yield from held[bool(_FENCE.match(held[0])) :]


def lines(text: str) -> Iterator[str]:
    """Lines with their ends. Unlike str.splitlines, this leaves U+2028 inside its answer."""
    return (match[0] for match in _LINE.finditer(text))


def _is_binary(text: str) -> bool:
    start = text[:2000]
    return len(_CONTROL.findall(start)) > max(3, len(start) // 50)
