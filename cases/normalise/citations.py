"""One house style for citation marks: "as shown [1, 2]."."""

import re

from . import labels
from .values import Removal

_NUMBERS = r"\[[1-9]\d?(?:(?:, ?|-)[1-9]\d?){0,30}+\]"
_FOOTNOTE = re.compile(r"\[\^(\d+)\^?\]")
_NAMED = re.compile(r"\[(cite): ?([\d, ]+)\]")
_LENTICULAR = re.compile(r"【(\d+(?::\d+)?)(†source)?】")
# After a number, "[1,5]" may be a decimal or an interval; after a short name, an index.
_RUN = re.compile(
    rf"(?:(?<=[^\W\d_][^\w\[\]])|(?<=[a-z]{{4}})|(?<=[^\w\]] )|(?<=[)%]))"
    rf"{_NUMBERS}(?:,? ?{_NUMBERS})*+"
)
_AFTER_STOP = re.compile(rf"(?<=[^\s.])\.(?:({_NUMBERS})(?= |$)| ({_NUMBERS})\.?$)", re.MULTILINE)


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
