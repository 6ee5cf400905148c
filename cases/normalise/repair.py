"""Turns each vendor's near-Markdown into Markdown that the parser reads as it was meant."""

import re
from collections.abc import Callable

from . import labels
from .characters import plain_characters
from .citations import drop_vendor_marks
from .latex import plain_quantities
from .values import Removal

_CODE = re.compile(
    r"^[ \t]*+(`{3,}+(?=[^`\n]*$)|~{3,}+)(?s:.*?)(?:^[ \t]*+\1[`~]*+[ \t]*$|\Z)"
    r"|(?<![`\\])(`{1,2})[^`\n]++\2(?!`)",
    re.MULTILINE,
)
_WRAPPED = re.compile(r"\s*+```(markdown|md)[ \t]*\n((?>(?:[^`]|`(?!``))*))```\s*")
_TEMPLATE_TOKEN = re.compile(
    r"<\|(?:im_start|start)\|>(?:assistant\b)?"
    r"|<\|start_header_id\|>assistant<\|end_header_id\|>|<start_of_turn>(?:model\b)?"
    r"|<[|｜][A-Za-z][A-Za-z_▁]{1,40}[|｜]>|\[/?INST\]|\[END FINAL RESPONSE\]|<unused\d+>"
    r"|<(?:end_of_turn|turn\||eos|bos|pad|/?(?i:answer|final|final_answer|output|response))>"
)
_SEQUENCE_MARK = re.compile(r"\A\s*+<s>|</s>\s*\Z")
_LITERAL_NEWLINE = re.compile(
    r"(\b[A-Z]:\\(?!n\W)[\w\\.]++|(?<= )\\n(?= \w)|\\n(?=[\"'])|\\n(?:abla|ot|otin|u|ewline)\b)"
    r"|(?:\\r)?\\n"
)
_HTML_EMPHASIS = re.compile(r"<(b|strong|i|em|u)>([^<\n]*)</\1>")
_HTML_SCRIPT = re.compile(r"<(sup|sub)>(-?\w+|\d?[+-]|\[[\d, -]+\])</\1>(?!\d)")
_HTML_BREAK = re.compile(r"<br ?/?>")
_LINK = re.compile(
    r"!?\[((?>(?:[^\[\]\n]|\[\d+\]){0,300}))\]\(((?:https?://|www\.|mailto:)(?>(?:[^\s()]|\(\w*\))+))\)"
)
_RULE = re.compile(r"[ \t]*+([-*_=─━—⸻])(?>(?:[ \t]*+\1){2,})[ \t]*|⸻")
_BULLET = re.compile(r"([ \t]*+)(?:[•◦▪‣●○■][ \t]*+|[–—·][ \t]++(?=[^\W\d]|[*\"“(]))(?=\S)")
_NUMBER = re.compile(r"([ \t]*+(?:#{1,6} +)?(?:\*\*)?)\+?(\d{1,2})[.)](?= |\*\*)")
_SECOND_BULLET = re.compile(r"\A([ \t]*+(?:[-*+]|\d{1,9}[.)]) ++)(?>(?:[*•◦▪‣●○■] ++)+)(?=\S)")
_INDENTED_ITEM = re.compile(r"[ \t]++([-*+]|\d{1,2}\.) ")
_PROSE_LINE = re.compile(r"(?![-*+] |\d+\. )\S")
_TABLE_DELIMITER = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+")


def repair(source: str, log: list[Removal]) -> str:
    text = plain_characters(source, keep_direction=True)
    if wrapped := _WRAPPED.fullmatch(text):
        log.append(Removal(labels.CODE_LABEL, wrapped[1]))
        text = wrapped[2]

    def drop_token(found: re.Match[str]) -> str:
        log.append(Removal(labels.TEMPLATE_TOKEN, found[0].strip()))
        return " "

    # Anywhere else, <s> and </s> strike text out.
    if "s>" in text and not re.search("</?s>", _SEQUENCE_MARK.sub("", text)):
        text = _SEQUENCE_MARK.sub(drop_token, text)
    text = _outside_code(text, lambda prose: _TEMPLATE_TOKEN.sub(drop_token, prose))
    text = _outside_code(text, lambda prose: drop_vendor_marks(prose, log))
    text = _outside_code(text, lambda prose: _repair_inline(prose, log))
    return _repair_lines(text)


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for code in _CODE.finditer(text) if "`" in text or "~~~" in text else ():
        pieces += [change(text[position : code.start()]), code[0]]
        position = code.end()
    return "".join([*pieces, change(text[position:])])


def _repair_inline(text: str, log: list[Removal]) -> str:
    def spell_out(link: re.Match[str]) -> str:
        label, address = link.groups()
        if label == address:
            log.append(Removal(labels.REPEATED_LINK, address))
            return address
        return f"[{label}] ({address})" if label.isdigit() else f"{label} ({address})"

    text = plain_quantities(text)
    if "\\n" in text:
        text = _LITERAL_NEWLINE.sub(lambda found: found[1] or "\n", text)
    if "<" in text:
        text = _HTML_SCRIPT.sub(_script, _HTML_EMPHASIS.sub(r"\2", text))
        # A real line break would end a table's row.
        text = "\n".join(
            _HTML_BREAK.sub("; " if "|" in line else "\n", line) for line in text.split("\n")
        )
    return _LINK.sub(spell_out, text) if "](" in text else text


def _script(found: re.Match[str]) -> str:
    return found[2] if found[2].startswith("[") else {"sup": "^", "sub": "_"}[found[1]] + found[2]


def _repair_lines(text: str) -> str:
    fences = (
        [code.span() for code in _CODE.finditer(text) if code[1]]
        if "```" in text or "~~~" in text
        else []
    )
    fences.reverse()
    lines: list[str] = []
    numbers: set[int] = set()
    in_table, start = False, 0
    for line in text.split("\n"):
        while fences and fences[-1][1] < start:
            fences.pop()
        in_code = bool(fences) and fences[-1][0] <= start
        start += len(line) + 1
        if in_table and "|" not in line:
            lines.append("")  # Markdown would take this line for one more row.
            in_table = False
        if in_code or not line or line[0].isalpha():
            lines.append(line)  # Nothing below concerns it.
            continue
        if _RULE.fullmatch(line):
            line = ""
        elif _TABLE_DELIMITER.fullmatch(line):
            if not in_table and lines[1:] and lines[-1].startswith("|"):
                lines.insert(-1, "")  # Under a list item, Markdown would take it for more of that.
            in_table = True
        elif bullet := _BULLET.match(line):
            line = f"{bullet[1]}* {line[bullet.end() :]}"  # A hyphen might be a minus sign.
        elif (item := _NUMBER.match(line)) and (item[2] == "1" or int(item[2]) - 1 in numbers):
            # Only a number that continues a count is a marker: "+2. " alone may be a grade.
            numbers.add(int(item[2]))
            line = f"{item[1]}{item[2]}.{line[item.end() :]}"
            if not in_table and lines and _PROSE_LINE.match(lines[-1]):
                lines.append("")  # Markdown lets only "1." interrupt a paragraph.
        line = _SECOND_BULLET.sub(r"\1", line)
        if lines and _is_overindented_item(line, lines[-1]):
            lines.append("")  # Markdown would take it for more of the line above.
        lines.append(line)
    return "\n".join(lines)


def _is_overindented_item(line: str, above: str) -> bool:
    def indent(text: str) -> int:
        return len(text[: len(text) - len(text.lstrip())].expandtabs(4))

    if not (item := _INDENTED_ITEM.match(line)):
        return False
    is_sibling = above.startswith(item[0]) or (item[1][0].isdigit() and _NUMBER.match(above))
    return indent(line) - (0 if is_sibling else indent(above)) >= 4
