"""A signature that is a name only by its place: initials, or a name that is also a word."""

import re
from functools import lru_cache

from .characters import plain_characters
from .names import unaccented
from .values import Own

_TITLES = re.compile(r"@\S+|\b(?:dra?|prof|mrs?|ms)\b\.?|,? (?:md|rn|phd|mbbs|jr)\b", re.IGNORECASE)
_CLOSE = 200  # Characters at the end, where a signature may stand.
_SIGNATURE = re.compile(
    r"(?:\n|[.!?。] ?|\b(?i:thanks|thank you|regards|best|cheers|signed|gracias|saludos)[,:]?\s)"
    r"\s*+(?P<dash>[-–—~/(\[]*+) ?(?:(?:Dra?|Prof)\.? )?"
    r"(?P<signer>(?:[^\W\d_][. -]{1,2}){1,3}[^\W\d_]|[^\W\d_]{2,20})\.?"
    r"(?:,? (?:[A-Z][A-Za-z.]{0,3}[A-Z]\d?\.?|\d[\d/.:-]{3,9})){0,3}[)\]/.\s]*\Z"
)
_ITEM = re.compile(r"\s*(?:[-+•]|\d+[.)]) ")


def signer_of(text: str, own: Own) -> str | None:
    """Of text that still has its lines. "AR" that ends a list or follows a colon is a diagnosis."""
    if not own.people:
        return None
    close = unaccented(plain_characters(text.rstrip()[-_CLOSE:])).replace("*", "")
    start = 0
    while found := _SIGNATURE.search(close, start):
        start, signer = found.start() + 1, found["signer"]
        before = close[: found.start("dash")]
        line_above = before.rstrip(" ").removesuffix("\n").rpartition("\n")[2]
        is_item = found["dash"] == "-" and "\n" in found[0] and _ITEM.match(line_above)
        if is_item or before.rstrip().endswith((":", "?")) or not before.strip():
            continue
        letters = re.sub(r"\W", "", signer)
        forms = {letters, letters.upper()} if found["dash"] else {letters}
        if forms & _signatures(own.people) and not re.search(rf"\b{letters}\b", own.case):
            return signer
    return None


@lru_cache(maxsize=256)
def _signatures(people: tuple[str, ...]) -> frozenset[str]:
    found = set()
    for person in people:
        words = re.findall(r"[^\W\d_]+", _TITLES.sub(" ", unaccented(person)))
        found |= {word.title() for word in words if len(word) > 1}
        initials = "".join(word[0] for word in words).upper()
        if len(words) > 1:
            capitals = "".join(word[0] for word in words if word[0].isupper())
            found |= {initials, capitals, initials[:2], initials[0] + initials[-1]}
            if "," in person:  # "Ruiz, Ana"
                found.add(initials[-1] + initials[0])
        elif words and len(words[0]) <= 3:  # The file itself gives initials.
            found.add(words[0].upper())
    return frozenset(found)
