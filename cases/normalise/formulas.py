"""Which dollar signs and brackets enclose a formula, and which are prices."""

import re
from collections.abc import Callable

_DISPLAY = re.compile(
    r"\\\[(?![\d, -]+\\\])((?:[^\\]|\\[^\[\]]){1,2000}+)\\\]"
    r"|\$\$(?<!\$\$\$)((?:[^$\n]|\n(?!\n)){1,2000}+)\$\$(?!\$)"
)
_INLINE = re.compile(
    r"\\\(((?:[^\\\n]|\\[^()\n]){1,300}+)\\\)"
    r"|\$(?<![\\$]\$)(?:(?<!\w\$)|(?=\\))(?=\S)([^$`\n]{1,300}+)(?<=[^\s\\])\$(?![\w$])"
)
_LATEX = re.compile(r"\\(?!n(?!eq?\b))[A-Za-z,;%]|[\^_]\{")
_QUANTITY = re.compile(r"\d|^\s*\w\s*$|[=<>_^≤≥±×]")
_PROSE = re.compile(
    r"[^\W\d_]{2} +[^\W\d_]{2}|[.;:!?] |\||^[/,;)]|[-–/,(]$|\b(?:or|to|and|for|vs|per|o|ou|y)\b"
)
_ROW = re.compile(r"^[ \t]*\||\|[ \t]*$| \| .*\n.* \| ", re.MULTILINE)
_ITEM = re.compile(r"\n[ \t]*(?:[-+*•]|\d+[.)]) ")


def without_delimiters(text: str, rewrite: Callable[[str], str] = str) -> str:
    """Each formula on one line, since "- 5" on a line of its own would be read as a bullet."""
    for pattern in (_DISPLAY, _INLINE):
        pieces, done, position = [], 0, 0
        while span := pattern.search(text, position):
            # What failed to close a formula may still open one.
            position = span.start() + 2
            if _is_formula(span):
                content = " ".join((span[1] or span[2]).split())
                pieces += [text[done : span.start()], rewrite(content)]
                done = position = span.end()
        text = "".join([*pieces, text[done:]])
    return text


def _is_formula(span: re.Match[str]) -> bool:
    content = span[1] or span[2]
    before = span.string[max(span.start() - 40, 0) : span.start()].rpartition("\n")[2]
    opens_line = not before.strip()
    if "\n" in content and not opens_line and _ITEM.search(content) and _ITEM.match(f"\n{before}"):
        return False
    if _ROW.search(content) and ("|" in before or not _LATEX.search(content)):
        return False
    if _LATEX.search(content):
        return True
    if not _QUANTITY.search(content):
        return False
    stands_apart = opens_line and content[0] == "\n" and content.rstrip(" \t")[-1] == "\n"
    if span[1] or stands_apart:
        return True
    return not _PROSE.search(content.strip()) and ("\n" not in content or "=" in content)
