"""The plain style: layout becomes punctuation, and paragraph breaks follow length alone."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from .blocks import Block
from .direction import MARKS, direction, has_rtl, set_among
from .line_signs import is_unfinished
from .paragraphs import LINE_BREAK, paragraphs
from .scope import governs, letters

MAX_REPEATED_HEADER = 300  # Letters and digits: a longer header is not repeated in each row.

_SHORT_ITEM = 15  # Words. Longer items read better as sentences than between semicolons.
_ENDS_IN_PUNCTUATION = re.compile(rf"[.!?:;,。！？：][\"')]{{0,2}}[{MARKS}]*\Z")
_SIGN = re.compile(r"[-+*#<>=≤≥±](?: |\.?\d)|[<>≤≥]")
_PAUSE = re.compile(r"[:;.] ")
_WRAPPED = re.compile(r"[^\W\d_]+")

_Set = Callable[[str], str]


def flatten(blocks: list[Block]) -> list[Block]:
    """Code keeps its lines, since they are its meaning."""
    flat: list[Block] = []
    numbers: set[int] = set()
    shown = [block for block in blocks if block.text or block.rows or block.markers]
    for is_code, group in groupby(shown, key=lambda block: block.kind == "code"):
        run = list(group)
        if is_code:
            flat += [Block("code", b.text, len(b.markers), b.markers) for b in run]
            continue
        set_in, lettered = _setter(run), letters(run)
        prose = [
            f"{lettered.get(at, '')} {_prose(block, mark, numbers, set_in)}"
            for at, (block, mark) in enumerate(zip(run, _closing_marks(run), strict=True))
        ]
        flat += [Block("paragraph", text) for text in paragraphs(" ".join(" ".join(prose).split()))]
    return flat


def _setter(run: list[Block]) -> _Set:
    """A cell that read "AB-" on its own would read "-AB" among Hebrew words."""
    whole = " ".join(block.text + " ".join(map(" ".join, block.rows)) for block in run)
    if not has_rtl(whole):
        return str
    around = direction(whole)
    return lambda text: set_among(text, around)


def _prose(block: Block, mark: str, numbers: set[int], set_in: _Set) -> str:
    steps = [_step(marker, numbers) for marker in block.markers if marker != "-"]
    if block.kind == "table":
        return " ".join([*steps, *_rows(block.rows, set_in)])
    lines = block.text.split("\n")
    closed, is_governed = [], False
    for line, after in pairwise(lines):
        is_governed = governs(line) if line.endswith(":") else is_governed
        closed.append(_line(line, after, set_in, is_governed))
    return " ".join([*steps, *closed, _closed(set_in(lines[-1]), mark)])


def _line(line: str, after: str, set_in: _Set, is_governed: bool) -> str:
    word = _WRAPPED.match(after)
    if (word and word[0].islower()) or is_unfinished(line):
        return set_in(line)
    if _SIGN.match(after) and not _ENDS_IN_PUNCTUATION.search(line[-6:]):
        # It may or may not go on from this line, so neither a space nor a full stop is safe.
        return f"{set_in(line)} {LINE_BREAK}"
    return _closed(set_in(line), ";" if is_governed else _stop_between(line, after))


def _step(marker: str, numbers: set[int]) -> str:
    """A number that continues no count, such as "120.", may be a value and is left alone."""
    number = int(marker[:-1])
    if number != 1 and number - 1 not in numbers:
        return marker
    numbers.add(number)
    return f"({marker[:-1]})"


def _closing_marks(run: list[Block]) -> Iterator[str]:
    """A list of phrases takes semicolons throughout, so that its full stop shows where it ends."""
    lists = [list(items) for _, items in groupby(run, key=lambda b: (b.depth, bool(b.markers)))]
    for items, after in zip(lists, [*lists[1:], None], strict=True):
        phrases = items[0].markers and all(
            item.text.count(" ") < _SHORT_ITEM and not _PAUSE.search(item.text) for item in items
        )
        for block, following in pairwise(items):
            yield ";" if phrases else _closing_mark(block, following)
        # A full stop at the very end would hide that the answer was cut off.
        yield _closing_mark(items[-1], after[0]) if after else ""


def _closing_mark(block: Block, following: Block) -> str:
    if block.kind == "heading" or (following.markers and following.depth > block.depth):
        return ":"
    return _stop_between(block.text, "" if set(following.markers) - {"-"} else following.text)


def _stop_between(text: str, after: str) -> str:
    """Between two numbers, a full stop is too like a decimal point."""
    return ";" if text[-1:].isdigit() and after[:1].isdigit() else "."


def _closed(text: str, mark: str) -> str:
    return text if not text or _ENDS_IN_PUNCTUATION.search(text[-6:]) else text + mark


def _rows(rows: list[list[str]], set_in: _Set) -> Iterator[str]:
    header, *body = rows
    labelled = sum(map(str.isalnum, "".join(header))) <= MAX_REPEATED_HEADER
    if not labelled or any(name and not any(cells) for name, *cells in zip(*rows, strict=True)):
        yield _closed("; ".join(map(set_in, filter(None, header))), ".")
    for row in body:
        cells = (
            f"{set_in(label.rstrip(':'))}: {set_in(cell)}" if label and labelled else set_in(cell)
            for label, cell in zip(header, row, strict=True)
            if cell
        )
        yield _closed("; ".join(cells), ".")
