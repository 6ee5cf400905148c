"""An answer as a run of blocks, read from the Markdown tree with its emphasis left behind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from markdown_it.token import Token

from . import labels
from .dialect import parse, text_of
from .values import Removal

# In a block's text, these stand for what the rules must not touch.
STRIKE = "\ufdd8"
CODE_SPAN = re.compile("[\U000f0000-\U0010ffff]")
_FIRST_CODE_SPAN = 0xF0000
_MAX_CODE_SPANS = 0x20000

_PLAIN_CODE = re.compile(r"[^\W_]+(?:[ ./-][^\W_]+)*")
_LANGUAGE = re.compile(
    r"python|py|javascript|js|jsx|typescript|ts|java|c|cpp|csharp|go|rust|ruby|php|swift|kotlin|r"
    r"|sql|bash|sh|shell|powershell|html|css|xml|json|yaml|toml|csv|latex|markdown|md|text"
    r"|plaintext|txt",
    re.IGNORECASE,
)


@dataclass
class Block:
    kind: Literal["paragraph", "heading", "code", "table"]
    text: str = ""
    depth: int = 0  # How many lists it is inside.
    markers: tuple[str, ...] = ()  # Of the list items that it opens: "-" or "3.".
    rows: list[list[str]] = field(default_factory=list)


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    code_spans: dict[str, str] = field(default_factory=dict)  # Markdown to its placeholder.

    def placeholder(self, markdown: str) -> str:
        next_free = chr(_FIRST_CODE_SPAN + len(self.code_spans) % _MAX_CODE_SPANS)
        return self.code_spans.setdefault(markdown, next_free)

    def restore_code_spans(self, text: str) -> str:
        spans = {placeholder: markdown for markdown, placeholder in self.code_spans.items()}
        return CODE_SPAN.sub(lambda found: spans[found[0]], text) if spans else text


def read(markdown: str, log: list[Removal]) -> Document:
    document = Document()
    lists: list[int] = []  # For each open list, how many of its items in a row were "1.".
    markers: list[str] = []
    tokens = parse(markdown)

    def add(block: Block) -> None:
        block.depth, block.markers = len(lists), tuple(markers)
        markers.clear()
        document.blocks.append(block)

    for index, token in enumerate(tokens):
        if token.tag in ("ul", "ol"):
            lists = [*lists, 0] if token.nesting > 0 else lists[:-1]
        elif token.type == "list_item_open":
            markers.append(_marker(token.info, lists, log))
        elif token.type == "list_item_close" and markers:
            add(Block("paragraph"))
        elif token.type == "fence":
            add(Block("code", _code(token, log)))
        elif token.type == "table_open":
            add(Block("table"))
        elif token.type == "tr_open":
            document.blocks[-1].rows.append([])
        elif token.type == "inline":
            parent, children = tokens[index - 1].type, token.children or []
            if parent in ("th_open", "td_open"):
                document.blocks[-1].rows[-1].append(_text(children, document))
            elif lists:
                add(Block("paragraph", _text(children, document)))
            elif parent == "heading_open":
                add(Block("heading", _text(children, document)))
            else:
                for block in _split_off_bold_title(children, document):
                    add(block)
    _nest_bullets_under_steps(document.blocks)
    return document


def _nest_bullets_under_steps(blocks: list[Block]) -> None:
    """Bullets straight after a numbered item belong to it, however little they were indented."""
    under_step = moving = False
    for block in blocks:
        opens_outer_item = block.depth == len(block.markers) > 0
        if not block.depth or (opens_outer_item and block.markers[0] != "-"):
            under_step, moving = bool(block.depth), False
        elif opens_outer_item:
            moving = under_step
        if moving:
            block.depth += 1


def _marker(number: str, lists: list[int], log: list[Removal]) -> str:
    """Numbers stay as typed, except that "1. 1. 1." counts, as it does in any Markdown."""
    if not number:
        return "-"
    if number != "1" or lists[-1] < 0:
        lists[-1] = -1
        return f"{number}."
    lists[-1] += 1
    if lists[-1] > 1:
        log.append(Removal(labels.NUMBERING, "1.", f"{lists[-1]}."))
    return f"{lists[-1]}."


def _code(fence: Token, log: list[Removal]) -> str:
    info = text_of(fence.info).strip()
    if _LANGUAGE.fullmatch(info):
        log.append(Removal(labels.CODE_LABEL, info))
        info = ""
    lines = [info, *text_of(fence.content).split("\n")]
    return "\n".join(line.rstrip().expandtabs(4) for line in lines).strip("\n")


def _split_off_bold_title(children: Sequence[Token], document: Document) -> Iterator[Block]:
    """A short line all in bold does a heading's job, and would lose it with its emphasis."""
    shown = [token for token in children if token.type != "text" or token.content]
    kinds = [token.type for token in shown[:5]]
    if kinds[:3] == ["strong_open", "text", "strong_close"]:
        end = 4 if kinds[3:4] == ["text"] and shown[3].content == ":" else 3
        title = _text(shown[:end], document)
        alone = kinds[end : end + 1] in ([], ["softbreak"], ["hardbreak"])
        if alone and len(title.split()) <= 12 and not title.endswith((".", "!", ",")):
            yield Block("heading", title)
            children = shown[end + 1 :]
    if children:
        yield Block("paragraph", _text(children, document))


def _text(children: Sequence[Token], document: Document) -> str:
    pieces = []
    for token in children:
        content = text_of(token.content)
        if token.type == "text":
            if not content.isascii():
                content = CODE_SPAN.sub(lambda found: document.placeholder(found[0]), content)
            pieces.append(content)
        elif token.type == "code_inline":
            plain = _PLAIN_CODE.fullmatch(content)
            pieces.append(content if plain else document.placeholder(_backticked(content)))
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
        elif token.tag == "s":
            pieces.append(STRIKE)
    return "".join(pieces)


def _backticked(code: str) -> str:
    ticks = "`" * (longest_backtick_run(code) + 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"{ticks}{code}{ticks}"


def longest_backtick_run(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)
