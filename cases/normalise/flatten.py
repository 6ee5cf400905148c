"""The plain style: layout becomes punctuation, and paragraph breaks follow length alone."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, pairwise

from .blocks import STRIKE, Block

WORDS_PER_PARAGRAPH = 80
MAX_REPEATED_HEADER = 300  # Letters and digits: a longer header is not repeated in each row.

_DETOUR_TO_STEP = WORDS_PER_PARAGRAPH // 2
_STEP = re.compile(r"\(\d+\)")
_ENDS_IN_PUNCTUATION = re.compile(r"[.!?:;,。！？：][\"')]{0,2}\Z")
_ENDS_SENTENCE = re.compile(r"[.!?][\"')]{0,2}\Z")
_ABBREVIATION = re.compile(r"\(?(?:\w\.)+|(?:Dra?|Mrs?|Ms|Prof|St|vs|al|approx|No|Fig|\d+)\.")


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
        prose = [
            _prose(block, following, numbers)
            for block, following in zip(run, [*run[1:], None], strict=True)
        ]
        flat += [Block("paragraph", text) for text in _even_paragraphs(" ".join(prose).split())]
    return flat


def _prose(block: Block, following: Block | None, numbers: set[int]) -> str:
    steps = [_step(marker, numbers) for marker in block.markers if marker != "-"]
    if block.kind == "table":
        return " ".join([*steps, *_rows(block.rows)])
    lines = block.text.split("\n")
    # A line that runs on in lower case was only wrapped.
    closed = [
        line if after[:1].islower() else _closed(line, ".") for line, after in pairwise(lines)
    ]
    return " ".join([*steps, *closed, _closed(lines[-1], _closing_mark(block, following))])


def _step(marker: str, numbers: set[int]) -> str:
    """A number that continues no count, such as "120.", may be a value and is left alone."""
    number = int(marker[:-1])
    if number != 1 and number - 1 not in numbers:
        return marker
    numbers.add(number)
    return f"({marker[:-1]})"


def _closing_mark(block: Block, following: Block | None) -> str:
    if following is None:
        return ""  # A full stop would hide that the answer was cut off.
    if block.kind == "heading" or (following.markers and following.depth > block.depth):
        return ":"
    return ";" if block.markers and following.markers and following.depth == block.depth else "."


def _closed(text: str, mark: str) -> str:
    return text if not text or _ENDS_IN_PUNCTUATION.search(text[-3:]) else text + mark


def _rows(rows: list[list[str]]) -> Iterator[str]:
    header, *body = rows
    yield _closed("; ".join(filter(None, header)), ".")
    labelled = sum(map(str.isalnum, "".join(header))) <= MAX_REPEATED_HEADER
    for row in body:
        cells = (
            f"{label.rstrip(':')}: {cell}" if label and labelled else cell
            for label, cell in zip(header, row, strict=True)
            if cell
        )
        yield _closed("; ".join(cells), ".")


def _even_paragraphs(words: list[str]) -> Iterator[str]:
    def cost(index: int, target: float) -> float:
        # A break inside a step would set its last lines beside the next step.
        return abs(index - target) - _DETOUR_TO_STEP * bool(_STEP.fullmatch(words[index]))

    count = max(round(len(words) / WORDS_PER_PARAGRAPH), 1)
    breaks = list(_sentence_starts(words))
    start = at = 0
    for paragraph in range(1, count):
        if at == len(breaks):
            break
        target = len(words) * paragraph / count
        end = bisect(breaks, target + _DETOUR_TO_STEP, lo=at) + 1
        at = min((cost(breaks[i], target), i) for i in range(at, min(end, len(breaks))))[1]
        yield " ".join(words[start : breaks[at]])
        start, at = breaks[at], at + 1
    yield " ".join(words[start:])


def _sentence_starts(words: list[str]) -> Iterator[int]:
    struck = False
    for index, word in enumerate(words[:-1], start=1):
        struck ^= word.count(STRIKE) % 2 == 1
        if (
            word[-1] in ".!?\"')"
            and not struck
            and _ENDS_SENTENCE.search(word[-3:])
            and not _ABBREVIATION.fullmatch(word)
            and (words[index][0].isupper() or words[index][0] in "(¿¡")
        ):
            yield index
