"""The two texts that the guard compares: the one that was typed and the one that is seen."""

import html
import re

from ..dialect import COMPARED_WITH, PLUS_OR_MINUS_LINES, SIGNED
from ..flatten import MAX_REPEATED_HEADER
from .marks import spelled_out

_FENCE = re.compile(r"[ \t]*+(?:[-*+] +|(\d+[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_FORMULA = re.compile(r"\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]|\$\$(?:[^$\n]|\n(?!\n)){1,2000}+\$\$")
_ONLY_LAYOUT = re.compile(r"[ \t>]*+(?:([-*_=─━—])(?:[ \t]*+\1){2,}+|⸻+|#{1,6})[ \t]*")
_DELIMITER_ROW = re.compile(r"(?=.*\|)[ \t>|:]*+-[ \t|:-]*+")
_QUOTE = re.compile(rf"[ \t]*+>(?=[ \t>*_]|$)(?!{COMPARED_WITH})")
_BULLET = re.compile(
    r"[ \t]*+(?:\*[ \t]|[•◦▪‣●○■]|[-+][ \t]++(?=\S)|[–—·][ \t]++(?=[^\W\d]|[*\"(]))"
)
_SIGNED_VALUE = re.compile(rf"[ \t]*+[-+]{SIGNED}")
_STEP = re.compile(r"([ \t]*+(?:#{1,6} +)?(?:\*\*)?)(\+?)(\d{1,9})[.)](?=[ \t]|\*\*)")
_HEADING = re.compile(r"[ \t]*+#{1,6}[ \t]++(?!of |de )|[ \t]*+#{2,6}[ \t]++")
_CELL_EDGE = re.compile(r"(?<!\\)\|")

_NUMBERED_ITEM = re.compile(r'<li value="(\d+)">')
_TAG = re.compile(r"</?(\w+)[^>]*>")
_INLINE_TAGS = {"s": "~~", "code": "`", "em": "", "strong": ""}


def seen_text(rendered: str) -> str:
    text = _NUMBERED_ITEM.sub(r"\n\1. ", rendered)
    text = _TAG.sub(lambda tag: _INLINE_TAGS.get(tag[1], "\n"), text)
    return spelled_out(html.unescape(text))


def typed_text(original: str, *, rows_are_labelled: bool) -> str:
    """The original without the marks that only lay it out: bullets, rules, heading signs."""
    text = spelled_out(original)
    if text.lstrip().startswith(("```markdown", "```md")) and text.count("```") == 2:
        text = text.replace("```", "") if text.rstrip().endswith("```") else text
    text = _FORMULA.sub(lambda found: " ".join(found[0].split()), text)
    if "+ " in text:
        text = PLUS_OR_MINUS_LINES.sub(_escape_mixed_signs, text)
    lines: list[str] = []
    steps: set[int] = set()
    header: list[str] = []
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
            header, line = _cells(lines[-1]), ""
        elif header:
            line = line.lstrip(" >") if line.lstrip(" >").startswith("|") else line
            line = _labelled(header, line) if rows_are_labelled else line
        else:
            line = "\n".join(_without_layout(piece, steps) for piece in _broken(line))
        lines.append(line)
    return "\n".join(lines)


def _escape_mixed_signs(run: re.Match[str]) -> str:
    lines = [line.lstrip() for line in run[0].split("\n")]
    mixed = len({line[0] for line in lines}) > 1
    return "\n".join(f"\\{line}" for line in lines) if mixed else run[0]


def _broken(line: str) -> list[str]:
    return re.split("<br ?/?>", line) if "<br" in line and "|" not in line else [line]


def _without_layout(line: str, steps: set[int]) -> str:
    if _ONLY_LAYOUT.fullmatch(line):
        return ""
    position, kept = 0, ""
    while quote := _QUOTE.match(line, position):
        position = quote.end()
    if not _SIGNED_VALUE.match(line, position):
        # Only the first: what follows a bullet, as in "- + for blood", may be a sign.
        position = bullet.end() if (bullet := _BULLET.match(line, position)) else position
    if step := _STEP.match(line, position):
        counts = step[3] == "1" or int(step[3]) - 1 in steps
        steps.update([int(step[3])] * counts)
        position, kept = step.end(), f"{'' if counts else step[2]}{step[3]}. "
    if heading := _HEADING.match(line, position):
        position = heading.end()
    if (heading or (step and "#" in step[1])) and line.rstrip().rstrip("#").endswith(" "):
        line = line.rstrip().rstrip("#")
    return kept + line[position:]


def _cells(row: str) -> list[str]:
    return _CELL_EDGE.split(row.strip().removeprefix("|").removesuffix("|"))


def _labelled(header: list[str], row: str) -> str:
    """The plain style puts its column's name before each cell."""
    if sum(map(str.isalnum, "".join(header))) > MAX_REPEATED_HEADER:
        return row
    cells = _cells(row)
    cells[len(header) - 1 :] = [" ".join(cells[len(header) - 1 :])]
    return " ".join(
        f"{label}: {cell};" for label, cell in zip(header, cells, strict=False) if cell.strip()
    )
