"""The two texts that the guard compares: the one that was typed and the one that is seen."""

import html
import re

from ..flatten import MAX_REPEATED_HEADER
from ..line_signs import COMPARED_WITH, with_signs
from .marks import spelled_out

# Stands where a row or a list item starts. No text that is spelled out holds it.
START = "\ufdd9"

_FENCE = re.compile(r"[ \t]*+(?:[-*+] +|(\d+[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_ONLY_LAYOUT = re.compile(r"[ \t>]*+(?:([-*_=─━—])(?>(?:[ \t]*+\1){2,})|⸻+|#{1,6})[ \t]*")
_DELIMITER_ROW = re.compile(r"(?=.*\|)[ \t>|:]*+-[ \t|:-]*+")
_QUOTE = re.compile(rf"[ \t]*+>(?=[ \t>*_]|$)(?!{COMPARED_WITH})")
_BULLET = re.compile(
    r"[ \t]*+(?:\*[ \t]|[•◦▪‣●○■]|[-+][ \t]++(?=\S)|[–—·][ \t]++(?=[^\W\d]|[*\"(]))"
)
_STEP = re.compile(r"([ \t]*+(?:#{1,6} +)?(?:\*\*)?)(\+?)(\d{1,9})[.)](?=[ \t]|\*\*)")
_HEADING = re.compile(r"[ \t]*+#{1,6}[ \t]++(?!of |de )|[ \t]*+#{2,6}[ \t]++")
_CELL_EDGE = re.compile(r"(?<!\\)\|")

_NUMBERED_ITEM = re.compile(r'<li value="(\d+)"[^>]*>')
_TAG = re.compile(r"</?(\w+)[^>]*>")
_INLINE_TAGS = {"s": "~~", "code": "`", "em": "", "strong": ""}
_ROW_OR_ITEM = re.compile(r"<(?:tr|li)\b[^>]*>")
_UP_TO_PAUSE = re.compile(
    r"(?>(?:[^.,;:!?\n。！？：]++|[.,;:!?](?![\"')]{0,2} ))*)"
    r"(?:[.,;:!?][\"')]{0,2} |[\n。！？：]|\Z)"
)


def seen_text(rendered: str, *, flattened: bool) -> str:
    """Once flattened, a row or an item may start after any pause."""
    if not flattened:
        rendered = _ROW_OR_ITEM.sub(r"<start>\g<0>", rendered)
    pieces = []
    for piece in rendered.split("<start>"):
        text = _NUMBERED_ITEM.sub(r"\n\1. ", piece)
        text = _TAG.sub(lambda tag: _INLINE_TAGS.get(tag[1], "\n"), text)
        pieces.append(spelled_out(html.unescape(text)))
    text = f"{START} ".join(pieces)
    return f"{START} ".join(_UP_TO_PAUSE.findall(text)) if flattened else text


def typed_text(original: str, *, rows_are_labelled: bool) -> str:
    """The original without the marks that only lay it out: bullets, rules, heading signs."""
    text = spelled_out(original)
    if text.lstrip().startswith(("```markdown", "```md")) and text.count("```") == 2:
        text = text.replace("```", "") if text.rstrip().endswith("```") else text
    text = with_signs(text, lambda sign: f"\\{sign}")
    lines: list[str] = []
    steps: set[int] = set()
    header: list[str] = []
    header_at, unlabelled = 0, set[int]()
    fence = ""
    for line in text.split("\n"):
        edge = _FENCE.fullmatch(line)
        if "|" not in line:
            header = []
        if fence:
            closes = edge and edge[2].startswith(fence) and not edge[3].strip()
            fence, line = ("", "") if closes else (fence, line)
        elif edge:
            fence, line = edge[2], f"{edge[1] or ''} {edge[3]}"
        elif not header and lines and "|" in lines[-1] and _DELIMITER_ROW.fullmatch(line):
            header, header_at, line = _cells(lines[-1]), len(lines) - 1, ""
            unlabelled = {column for column, label in enumerate(header) if label.strip()}
        elif header:
            line = line.lstrip(" >") if line.lstrip(" >").startswith("|") else line
            if rows_are_labelled and sum(map(str.isalnum, "".join(header))) <= MAX_REPEATED_HEADER:
                line = _labelled(header, line, unlabelled)
                if not unlabelled:  # Each name now stands beside a value.
                    lines[header_at] = ""
            line = f"{START} {line}"
        else:
            line = "\n".join(_without_layout(piece, steps) for piece in _broken(line))
        lines.append(line)
    return "\n".join(lines)


def _broken(line: str) -> list[str]:
    return re.split("<br ?/?>", line) if "<br" in line and "|" not in line else [line]


def _without_layout(line: str, steps: set[int]) -> str:
    if _ONLY_LAYOUT.fullmatch(line):
        return ""
    position, kept = 0, ""
    while quote := _QUOTE.match(line, position):
        position = quote.end()
    # Only the first: what follows a bullet, as in "- + for blood", may be a sign.
    if bullet := _BULLET.match(line, position):
        position, kept = bullet.end(), f"{START} "
    if step := _STEP.match(line, position):
        counts = step[3] == "1" or int(step[3]) - 1 in steps
        steps.update([int(step[3])] * counts)
        kept = f"{START} " if counts and not step[1].strip() and line[step.end()] != "*" else kept
        position, kept = step.end(), f"{kept}{'' if counts else step[2]}{step[3]}. "
    if heading := _HEADING.match(line, position):
        position = heading.end()
    if (heading or (step and "#" in step[1])) and line.rstrip().rstrip("#").endswith(" "):
        line = line.rstrip().rstrip("#")
    return kept + line[position:]


def _cells(row: str) -> list[str]:
    return _CELL_EDGE.split(row.strip().removeprefix("|").removesuffix("|"))


def _labelled(header: list[str], row: str, unlabelled: set[int]) -> str:
    """The plain style puts its column's name before each cell."""
    cells = _cells(row)
    cells[len(header) - 1 :] = [" ".join(cells[len(header) - 1 :])]
    unlabelled -= {column for column, cell in enumerate(cells) if cell.strip()}
    return " ".join(
        f"{label}: {cell};" for label, cell in zip(header, cells, strict=False) if cell.strip()
    )
