"""The Markdown that Annotate reads: CommonMark with tables, less whatever would eat clinical text.

Links, images, HTML, reference definitions and indented code are off, so they stay as typed.
Characters that only look like syntax travel through the parser as Unicode noncharacters.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore, text_join
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from .line_signs import COMPARED_WITH, with_signs

MAX_DEPTH = 64

_STAND_INS = dict(zip("*>#+_|-", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6", strict=True))
_STAND_IN = re.compile("[\ufdd0-\ufdd6]")
_STANDS_FOR = {stand_in: character for character, stand_in in _STAND_INS.items()}
_NOT_TEXT = re.compile("[\x00\ud800-\udfff\ufdd0-\ufdef]")

# Line patterns begin with "\n", not "^", which lets the search skip ahead.
_LOOKS_LIKE_SYNTAX = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"(\*)(?<=[^\W_]\*|[)\]%]\*)(?=[^\W_]|[(\[]|\.\d)",  # 2*3*4, HLA-B*57:01
        r"(\*\*)(?<=\d\*\*)(?=\d)",  # 10**9
        r"(_)(?<!\\_)(?=\{)",  # LaTeX subscripts
        rf"\n[ \t]*+(?:>[ \t]*+)*?(>)(?=[^\s>*_]|{COMPARED_WITH})",  # "> 10", ">ULN"
        r"\n[ \t>]*+(?:[-+*]|\d{1,9}[.)])[ \t]++(>)",  # a list item such as "- > upper limit"
        r"\n[ \t]*+(?:[-+*] +|\d{1,9}[.)] +)?(#)(?= (?:of|de) )",  # "# of tablets"
        r"\n[ \t]*+(?:[-+*]|\d{1,9}[.)])[ \t]++([-+])(?=[ \t]++[^-+*\s]|[ \t]*$)",  # "- + blood"
        r"\n[ \t]*+([-+])(?=[ \t]*$)",  # a result on a line of its own
    )
]
_WITHIN_LINES = 3  # Of those patterns. The rest look at how a line starts.
_DELIMITER_CELL = re.compile(r"\s*:?-+:?\s*")
_PIPE = re.compile(r"(?<!\\)\|")
_ORDINARY = r"[^\n\\`*_~&]"
_ORDINARY_TEXT = re.compile(f"{_ORDINARY}+")
_SIMPLE_BOLD = re.compile(
    rf"(?>(?:{_ORDINARY}*+(?<![^ ])\*\*(?=[^\W_]){_ORDINARY}++(?<=\S)\*\*(?![^ :,.]))+){_ORDINARY}*"
)
_ONLY_PROSE = re.compile(r"(?>(?:(?:[^\W\d_]|[(\"])[^\n]*+(?:\n\n|\Z))+)")
_CONTAINERS = {"blockquote", "ul", "ol", "em", "strong", "s"}


class TooDeep(Exception):
    """Lists, quotations or emphasis are nested more than MAX_DEPTH deep."""


def _ordinary_text(state: StateInline, silent: bool) -> bool:
    """Skip to the next character that matters in this dialect, which has few."""
    if len(state.pending) > 1000 and not silent and state.src[state.pos] != "\n":
        state.pushPending()  # The parser copies its pending text at every addition.
    run = _ORDINARY_TEXT.match(state.src, state.pos, state.posMax)
    if not run:
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


def _inline(state: StateCore) -> None:
    """Most lines of an answer hold no syntax, and are read much faster without the parser."""
    for token in state.tokens:
        if token.type != "inline":
            continue
        if _ORDINARY_TEXT.fullmatch(token.content):
            token.children = [Token("text", "", 0, content=token.content)]
        elif _SIMPLE_BOLD.fullmatch(token.content):
            token.children = list(_with_bold(token.content))
        else:
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])


def _with_bold(line: str) -> Iterator[Token]:
    for index, text in enumerate(line.split("**")):
        if index:
            opens = index % 2
            yield Token("strong_open" if opens else "strong_close", "strong", 1 if opens else -1)
        yield Token("text", "", 0, content=text)


# The parser silently drops what lies below maxNesting, and a list takes two levels.
_parser = MarkdownIt("zero", {"maxNesting": 2 * MAX_DEPTH + 8}).enable(
    [
        *("blockquote", "fence", "heading", "hr", "list", "table"),
        *("backticks", "emphasis", "entity", "escape", "newline", "strikethrough"),
    ]
)
_parser.core.ruler.at("inline", _inline)
_parser.inline.ruler.at("text", _ordinary_text)


def storable(text: str) -> str:
    """Replace what no database or encoder accepts, and settle on one line ending."""
    if "\x00" in text or not text.isascii():
        text = _NOT_TEXT.sub("\ufffd", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@lru_cache(maxsize=2)  # Blinded text is parsed to see that it is stable, then to render it.
def parse(markdown: str) -> Sequence[Token]:
    """Read the tokens' text with `text_of`, and do not change them."""
    source = storable(markdown)
    only_prose = "|" not in source and _ONLY_PROSE.fullmatch(source)
    source = "\n" + (source if only_prose else with_signs(source, _STAND_INS.__getitem__))
    for pattern in _LOOKS_LIKE_SYNTAX[: _WITHIN_LINES if only_prose else None]:
        source = pattern.sub(_hide, source)
    if "|" in source:
        source = _keep_surplus_cells(source)
    tokens = _paragraphs(source[1:]) if only_prose else _parser.parse(source)
    _check_depth(tokens)
    return tokens


def _paragraphs(source: str) -> list[Token]:
    """What the parser makes of prose alone, without its walk over every character."""
    state = StateCore(source, _parser, {})
    for line in filter(None, source.split("\n\n")):
        state.tokens += [
            Token("paragraph_open", "p", 1, block=True),
            Token("inline", "", 0, content=line.strip(), block=True),
            Token("paragraph_close", "p", -1, block=True),
        ]
    _inline(state)
    text_join(state)
    return state.tokens


def text_of(content: str) -> str:
    if content.isascii():
        return content
    return _STAND_IN.sub(lambda found: _STANDS_FOR[found[0]], content)


def _hide(found: re.Match[str]) -> str:
    return found[0][: found.start(1) - found.start()] + "".join(_STAND_INS[c] for c in found[1])


def _keep_surplus_cells(source: str) -> str:
    """Markdown drops the cells beyond a table's last column; fold them into that column."""
    lines = source.split("\n")
    columns = 0
    for index, line in enumerate(lines):
        row = line.lstrip(" \t>").rstrip()
        cells = _PIPE.split(row.removeprefix("|").removesuffix("|"))
        if not row:
            columns = 0
        elif columns and len(cells) > columns:
            *kept, surplus = _PIPE.split(line, maxsplit=columns - 1 + row.startswith("|"))
            surplus = _PIPE.sub(_STAND_INS["|"], surplus.rstrip().removesuffix("|"))
            lines[index] = "|".join([*kept, surplus])
        elif (
            not columns
            and index
            and "|" in lines[index - 1]
            and all(_DELIMITER_CELL.fullmatch(cell) for cell in cells)
        ):
            columns = len(cells)
    return "\n".join(lines)


def _check_depth(tokens: Sequence[Token]) -> None:
    depth = 0
    for token in tokens:
        if token.tag in _CONTAINERS:
            depth += token.nesting
            if depth > MAX_DEPTH:
                raise TooDeep
        elif token.children:
            _check_depth(token.children)
