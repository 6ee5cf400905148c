"""Emoji that decorate are removed. Those that could stand for a word or a verdict stay."""

import re

from . import labels
from .protected import is_sign
from .values import Removal

_RUN = re.compile("[\u2600-\u27bf\u2b50\u23f0-\u23f3\U0001f300-\U0001faff]+")
_ALWAYS_DECORATION = frozenset("😊🙂😀😃😄😉🤗✨🎉🙏💙💚💛💜")
_GRADES = frozenset("⭐★☆☐⚪⚫🔵🟣🟤🟥🟧🟨🟩🟦❓❔")
_WARNINGS = frozenset("⚠🚨❗❕☠☢☣")
_WARNING_WORD = re.compile(
    r" ?(?:warning|important|caution|red flag|urgent|emergency|advertencia|atenci|atenç|alerta)",
    re.IGNORECASE,
)


def drop_decoration(text: str, log: list[Removal]) -> str:
    def decide(run: re.Match[str]) -> str:
        if not _decorates(run):
            return run[0]
        log.append(Removal(labels.EMOJI, run[0]))
        return " "

    return text if text.isascii() else _RUN.sub(decide, text)


def _decorates(run: re.Match[str]) -> bool:
    text, emoji = run.string, set(run[0])
    if any(is_sign(e) or e in _GRADES or e.isnumeric() for e in emoji):
        return False
    if emoji & _WARNINGS:
        return bool(_WARNING_WORD.match(text, run.end()))
    before = text[max(run.start() - 2, 0) : run.start()].rstrip(" ")[-1:]
    after = text[run.end() : run.end() + 2].lstrip(" ")[:1]
    if before in (".", "!"):
        return after in ("", "\n") or after.isupper()
    if before in ("", "\n"):
        return after.isupper()
    # A face after a colon or a number may be a point on a pain scale.
    return emoji <= _ALWAYS_DECORATION and before.isalpha() and after in ("", "\n", ".", "!")
