"""Emoji that decorate are removed. Those that could stand for a word or a verdict stay."""

import re
import unicodedata

from . import labels
from .protected import is_sign
from .values import Removal

_RUN = re.compile("( ?)([\u2600-\u27bf\u2b50\u23f0-\u23f3\U0001f300-\U0001faff]+)")
_ALWAYS_DECORATION = frozenset("😊🙂😀😃😄😉🤗✨🎉🙏💙💚💛💜")
_GRADES = frozenset("⭐★☆☐⚪⚫🔵🟣🟤🟥🟧🟨🟩🟦❓❔")
_WARNINGS = frozenset("⚠🚨❗❕☠☢☣")
_WARNING_WORD = re.compile(
    r" ?(?:warning|important|caution|red flag|urgent|emergency|advertencia|atenci|atenç|alerta)",
    re.IGNORECASE,
)
_SCENERY = frozenset("🌸🌼🌷🌺🌻🌲🌳🌈🌟")
_HERBS = frozenset("🌿🌱🍃")  # These also stand for herbal remedies and cannabis.
_ABSTRACT_NOUN = re.compile(r"\w{4,}(?:[st]ion|ness|ment|ity)")
_LAST_WORDS = re.compile(r"(?:[^\W\d_]+,? ){2}([a-z]+) ?\Z")
# After one of these the sentence is unfinished, so the picture may be its last word.
_WANTS_MORE = re.compile(
    r"an?|the|this|that|these|those|my|your|his|her|its|our|their|some|any|no|not|more|less|much"
    r"|many|few|and|or|but|of|to|for|from|with|without|in|on|at|by|as|than|like|near|around|about"
    r"|is|are|was|were|be|been|has|had|have|means?|shows?|feels?|felt|looks?|picks?|choose|chose"
    r"|avoids?|touch|eats?|drinks?|takes?|uses?|try|stops?|limits?|\w+ing"
)
# A capital alone may be a brand name in mid-sentence.
_NEW_SENTENCE = re.compile(
    r" ?(?:(?:If|When|Because|The|This|That|These|There|It|You|Your|Many|Most|Some|An|Please|Try"
    r"|Don['’]t|Do|Let|Have|Keep|Over|Next)\b|[A-Z][a-z]+ (?:is|are|can|may|will|should)\b)"
)


def drop_decoration(text: str, log: list[Removal]) -> str:
    def decide(run: re.Match[str]) -> str:
        stops = _stands_for_a_full_stop(run)
        if not stops and not _decorates(run):
            return run[0]
        log.append(Removal(labels.EMOJI, run[2]))
        return ". " if stops else f"{run[1]} "

    return text if text.isascii() else _RUN.sub(decide, text)


def _stands_for_a_full_stop(run: re.Match[str]) -> bool:
    """Whether it follows a finished English sentence, and adds nothing to it."""
    text, emoji = run.string, set(run[2])
    last = _LAST_WORDS.search(text[max(run.start(2) - 60, 0) : run.start(2)])
    if not last or _WANTS_MORE.fullmatch(last[1]):
        return False
    if run.end() < len(text) and not _NEW_SENTENCE.match(text, run.end()):
        return False
    if emoji <= _ALWAYS_DECORATION:
        return run.end() < len(text)  # At the end it simply goes, as in any language.
    if emoji <= _HERBS:
        return bool(_ABSTRACT_NOUN.fullmatch(last[1]))
    repeats_the_word = {unicodedata.name(e, "").lower() for e in emoji} == {last[1]}
    return emoji <= _SCENERY or (repeats_the_word and not _may_be_a_verdict(emoji))


def _may_be_a_verdict(emoji: set[str]) -> bool:
    return any(is_sign(e) or e in _GRADES or e.isnumeric() for e in emoji)


def _decorates(run: re.Match[str]) -> bool:
    text, emoji = run.string, set(run[2])
    if _may_be_a_verdict(emoji):
        return False
    if emoji & _WARNINGS:
        return bool(_WARNING_WORD.match(text, run.end()))
    before = text[max(run.start(2) - 2, 0) : run.start(2)].rstrip(" ")[-1:]
    after = text[run.end() : run.end() + 2].lstrip(" ")[:1]
    if before in (".", "!"):
        return after in ("", "\n") or after.isupper()
    if before in ("", "\n"):
        return after.isupper()
    # A face after a colon or a number may be a point on a pain scale.
    return emoji <= _ALWAYS_DECORATION and before.isalpha() and after in ("", "\n", ".", "!")
