"""Whether a text names a case's diagnosis."""

import re
from functools import lru_cache

from cases.material.accents import unaccented
from reviews.encounters.vocabulary import singular

# "Hirschsprung's" names Hirschsprung disease.
_OPTIONAL = ("disease", "syndrome", "disorder", "acute", "chronic", "malignant")
_WITHHELD = "[a condition whose name is withheld]"
_ALIAS = re.compile(r"\(([^()]*)\)")
_WORD = re.compile(r"[^\W_]+")


def names_diagnosis(text: str, reference: str) -> bool:
    pattern = _pattern(reference)
    return bool(pattern and pattern.search(unaccented(text)))


def without_diagnosis(text: str, reference: str) -> str:
    pattern = _pattern(reference)
    if not (pattern and names_diagnosis(text, reference)):
        return text
    # The rest keeps its accents, since "años" without them is another word.
    at = [*(n for n, letter in enumerate(text) for _ in unaccented(letter)), len(text)]
    for found in reversed([*pattern.finditer(unaccented(text))]):
        text = f"{text[: at[found.start()]]}{_WITHHELD}{text[at[found.end()] :]}"
    return text


@lru_cache(maxsize=1024)
def _pattern(reference: str) -> re.Pattern[str] | None:
    plain = re.sub(r"['’]s\b", "", unaccented(reference))
    names = filter(None, map(_spelt, (_ALIAS.sub("", plain), *_ALIAS.findall(plain))))
    either = "|".join(names)
    return re.compile(rf"\b(?:{either})\b", re.IGNORECASE) if either else None


def _spelt(name: str) -> str:
    words = _WORD.findall(name)
    if not any(letter.isalpha() for letter in name):
        return ""
    if len(words) == 1 and name.isupper():  # "ALL" is a leukaemia, and "all" is not.
        return f"(?-i:{words[0]})"
    kept = [word for word in words if word.casefold() not in _OPTIONAL]
    # Without its "disease", a common word such as "heart" names nothing.
    if len(kept) == 1 and len(kept[0]) < 7 and "'" not in name and len(words) > 1:
        kept = words
    return r"[\W_]+".join(rf"(?:{w}|{singular(w)})(?:['’]?s)?" for w in kept or words)
