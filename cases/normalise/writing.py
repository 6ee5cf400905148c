"""Blocks back to Markdown, in the one house style."""

import re

from .blocks import STRIKE, Block, Document, longest_backtick_run
from .line_signs import with_signs

_INLINE_SYNTAX = re.compile(
    r"[\\`*_~&](?:(?<=\\)(?![^\W_]| )|(?<=`)|(?<=\*)(?:(?<! \*)|(?! ))"
    r"|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))|(?<=~)(?:(?=[~\ufdd8])|(?<=[~\ufdd8]~))|(?<=&)(?=#?\w+;))"
)
_LINE_SYNTAX = re.compile(
    r"^(?:\d{1,9}(?=[.)](?: |$))|(?=>|(?:[-+]|#{1,6})(?: |$)|[|: ]*+-[-|: ]*+$))", re.MULTILINE
)


def write(document: Document) -> str:
    pieces: list[str] = []
    widths: list[int] = []  # Of the markers of the open list items.
    previous: Block | None = None
    bullets: list[int] = []  # The lines that open with one.
    line_number = 0
    for block in document.blocks:
        if not (block.text or block.rows or set(block.markers) - {"-"}):
            continue
        outer = block.depth - len(block.markers)
        if previous:
            pieces.append("\n" if _is_tight(previous, block, outer >= len(widths)) else "\n\n")
            line_number += len(pieces[-1])
        del widths[outer:]
        opening = " " * sum(widths) + "".join(f"{marker} " for marker in block.markers)
        widths += [len(marker) + 1 for marker in block.markers]
        first, *rest = _body(block, document).split("\n")
        pieces.append((opening + first).rstrip())
        pieces += [f"\n{' ' * sum(widths)}{line}" if line else "\n" for line in rest]
        line_number += len(rest)
        if block.markers[:1] == ("-",):
            bullets.append(line_number - len(rest))
        previous = block
    return _unmistakable("".join(pieces), bullets)


def _unmistakable(markdown: str, bullets: list[int]) -> str:
    """A bullet that would be read as a minus sign is written with a star."""
    if not bullets:
        return markdown
    lines, starred = markdown.split("\n"), with_signs(markdown, lambda _: "*").split("\n")
    for number in bullets:
        lines[number] = starred[number]
    return "\n".join(lines)


def _is_tight(previous: Block, block: Block, nested: bool) -> bool:
    if not (block.markers and previous.depth and previous.kind == "paragraph"):
        return False
    # Markdown lets only these start a list directly under a line of text.
    return not nested or (block.markers[0] in ("-", "1.") and bool(block.text))


def _body(block: Block, document: Document) -> str:
    if block.kind == "code":
        fence = "`" * max(3, longest_backtick_run(block.text) + 1)
        return f"{fence}\n{block.text}\n{fence}"
    if block.kind == "table":
        header, *rows = [
            [document.restore_code_spans(_escaped(cell)).replace("|", r"\|") for cell in row]
            for row in block.rows
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    if block.kind == "heading":
        title = _escaped(block.text.replace("\n", " ").rstrip(": ") or block.text)
        text = "### " + (title[:-1] + r"\#" if title.endswith("#") else title)
    else:
        text = _LINE_SYNTAX.sub(r"\g<0>\\", _escaped(block.text))
    return document.restore_code_spans(text)


def _escaped(text: str) -> str:
    """Escaped for any Markdown reader, so that an exported 2*3*4 survives elsewhere too."""
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text).replace(STRIKE, "~~")
