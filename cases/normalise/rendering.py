"""Markdown to HTML that is safe on a page and fetches nothing."""

from collections.abc import Iterator, Sequence
from html import escape

import nh3
from markdown_it.token import Token

from .dialect import TooDeep, parse, storable, text_of
from .direction import direction, has_rtl

_HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h3", "h4": "h4", "h5": "h5", "h6": "h6"}
_INLINE_TAGS = {"em", "strong", "s"}
_BLOCK_TAGS = {"p", "blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"}
# An override can show "12 mg" as "gm 21". One to the left becomes an embedding, which cannot.
_LEFT_OVERRIDE, _LEFT_EMBEDDING, _RIGHT_OVERRIDE = "\u202d", "\u202a", "\u202e"

# Every tag is written below and all text is escaped; the cleaner is a second line of defence.
_cleaner = nh3.Cleaner(
    tags={*_HEADINGS.values(), *_INLINE_TAGS, *_BLOCK_TAGS, "br", "hr", "pre", "code"},
    attributes={"*": {"dir"}, "li": {"value"}, "th": {"scope"}},
)


def render(markdown: str) -> str:
    """Single line breaks show, and list items keep the numbers that were typed."""
    try:
        html = "".join(_html(parse(markdown)))
    except TooDeep:
        html = f"<pre>{escape(storable(markdown))}</pre>"
    return cleaned(html)


def cleaned(html: str) -> str:
    """What was rendered and stored passes here again, so that it meets today's cleaner."""
    return _cleaner.clean(
        html.replace(_RIGHT_OVERRIDE, "").replace(_LEFT_OVERRIDE, _LEFT_EMBEDDING)
    )


def _html(tokens: Sequence[Token]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        if token.hidden:
            yield "\n" if token.nesting < 0 else ""
        elif token.type == "inline":
            yield from _html(token.children or ())
        elif token.type == "text":
            yield _escaped(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            yield "<br>\n"
        elif token.type == "code_inline":
            yield f"<code>{_escaped(token.content)}</code>"
        elif token.type == "fence":
            # Markdown hides the rest of the opening line, which may be part of the answer.
            first_line = f"{token.info.strip()}\n" if token.info.strip() else ""
            yield f"<pre><code>{_escaped(first_line + token.content)}</code></pre>\n"
        elif token.type == "list_item_open" and token.info:
            yield f'<li value="{int(token.info)}"{_direction(tokens, at)}>'
        elif token.type == "th_open":
            yield f'<th scope="col"{_direction(tokens, at)}>'
        else:
            tag = _HEADINGS.get(token.tag, token.tag)
            yield (
                f"<{tag}{_direction(tokens, at)}>"
                if token.nesting >= 0
                else f"</{tag}>" + "\n" * token.block
            )


def _direction(tokens: Sequence[Token], at: int) -> str:
    if not tokens[at].block:
        return ""
    text = next((token.content for token in tokens[at : at + 5] if token.type == "inline"), "")
    return f' dir="{direction(text)}"' if has_rtl(text) else ""


def _escaped(content: str) -> str:
    return escape(text_of(content), quote=False)
