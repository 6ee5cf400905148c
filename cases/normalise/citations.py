"""One house style for citation marks: "as shown [1, 2]."."""

import re

from . import labels
from .values import Removal

# Marks that point into a vendor's own search results, and so mean nothing to a reader.
_RESULT = r"turn\d+[a-z]+\d+(?:\ue202?L\d+(?:-L\d+)?)?"
VENDOR_MARK = re.compile(
    rf"\ue200?(?:(?:file)?cite[\ue202\ufffd ]?)(?>(?:[\ue202\ufffd]?{_RESULT})+)[\ue201\ufffd]?"
    rf"|\[{_RESULT}\]|【{_RESULT}】|\ue200i(?>(?:\ue202{_RESULT})+)\ue201|\bi?(?>(?:{_RESULT})+)"
    r"|:?contentReference\[oaicite:\d+\](?:\{index=\d+\})?|\[oaicite:\d+\]|\[cite_(?:start|end)\]"
    r"|\[span_\d+\]\((?:start|end)_span\)|\[(?:attached_file|conversation_history):\d+\]"
    r"|<grok:render [^<>]*+>\s*+<argument [^<>]*+>\d+</argument>\s*+</grok:render>"
    r"|<grok-card [^<>]*+></grok-card>|<cite index=\"[\d:, -]+\">|</?cite>"
    r"|</?co(?:: ?[\d:,\[\]]+)?>"
)
_VENDOR_HINT = re.compile(r"turn\d|cite|_span|_file:|_history:|<grok|<co\b|</co\b")
_NUMBERS = r"\[[1-9]\d?(?>(?:(?:, ?|-)[1-9]\d?){0,30})\]"
_FOOTNOTE = re.compile(r"\[\^(\d+)\^?\]")
_NAMED = re.compile(r"\[(cite(?=:)|citation|web(?=:)|doc(?=\d)):? ?(\d[\d, ]*)\]")
_LENTICULAR = re.compile(r"【(\d+(?::\d+)?)(†[^】\n]{0,200})?】")
# After a number, "[1,5]" may be a decimal or an interval; after a short name, an index.
_RUN = re.compile(
    rf"\[(?:(?<=[^\W\d_][^\w\[\]].)|(?<=[a-z]{{4}}.)|(?<=[^\w\]] .)|(?<=[)%].))"
    rf"{_NUMBERS[2:]}(?>(?:,? ?{_NUMBERS})*)"
)
_AFTER_STOP = re.compile(rf"\.(?<=[^\s.].)(?:({_NUMBERS})(?= |$)| ({_NUMBERS})\.?$)", re.MULTILINE)


def drop_vendor_marks(text: str, log: list[Removal]) -> str:
    if not _VENDOR_HINT.search(text):
        return text
    pieces, position = [], 0
    for mark in VENDOR_MARK.finditer(text):
        log.append(Removal(labels.CITATION_MARK, mark[0]))
        before, position = text[position : mark.start()], mark.end()
        if text[position : position + 1] in (".", ",", ";", ")"):
            before = before.rstrip(" ")
        elif before[-1:].strip() and text[position : position + 1].isalnum():
            before += " "
        pieces.append(before)
    return "".join([*pieces, text[position:]])


def house_citations(text: str, log: list[Removal]) -> str:
    def bare(numbers: str, decoration: str | None) -> str:
        if decoration:
            log.append(Removal(labels.CITATION_MARK, decoration))
        return f"[{numbers}]"

    if "【" in text:
        text = _LENTICULAR.sub(lambda found: bare(found[1], found[2]), text)
    if "[" not in text:
        return text
    text = _NAMED.sub(lambda found: bare(found[2], found[1]), _FOOTNOTE.sub(r"[\1]", text))
    return _AFTER_STOP.sub(lambda found: f" {found[1] or found[2]}.", _RUN.sub(_merged, text))


def _merged(run: re.Match[str]) -> str:
    space = " " * run.string[run.start() - 1].isalnum()
    return f"{space}[{', '.join(re.findall(r'[-0-9]+', run[0]))}]"
