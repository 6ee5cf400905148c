"""A name that is written letter by letter, or by its sound in another alphabet."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_SPACED = re.compile(r"\b[^\W\d_](?:[ .·_-]{1,3}[^\W\d_]\b){2,}")
_SPACED_HINT = re.compile(r"[ .·_-][^\W\d_][ .·_-]{1,3}[^\W\d_]\b")
_OTHER_ALPHABET = re.compile("[Α-ωЁ-їァ-ヺ]")
_NAME = re.compile(r"[A-ZΑ-ΩЁ-Я][A-Za-zΑ-ωЁ-ї]{3,30}|[ァ-ヺー]{3,30}")
_LATIN = str.maketrans(
    dict(zip("абвгдезиіклмнопрстуфхыэ", "abvgdeziiklmnoprstufhie", strict=True))
    | dict(zip("αβγδεζηικλμνοπρσςτυφχω", "avgdeziiklmnoprsstifho", strict=True))
    | {"ж": "zh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "sh", "ю": "iu", "я": "ia", "є": "e"}
    | {"θ": "th", "ξ": "ks", "ψ": "ps", "ь": "", "ъ": "", "ー": "", "ッ": ""}
)
_ALIKE = [
    (re.compile(spelt), sound)
    for spelt, sound in (
        ("ph", "f"),
        ("x", "ks"),
        ("c(?=[eiy])|z", "s"),
        ("[cq]", "k"),
        ("[yj]", "i"),
        ("w", "v"),
        ("(?<=.)h", ""),
        ("ou", "u"),
        (r"(.)\1", r"\1"),
    )
]
_AS_IN_KANA = str.maketrans("lv", "rb", "aeiou")
_SHORTEST = 4  # Letters. Less would match by chance.
_ENDING = 2


def spelt_out(text: str) -> list[str]:
    """Each run such as "R U I Z"."""
    return _SPACED.findall(text) if _SPACED_HINT.search(text) else []


def has_other_alphabet(text: str) -> bool:
    return not text.isascii() and _OTHER_ALPHABET.search(text) is not None


def sounding_like(name: str, text: str) -> Iterator[str]:
    """The words that say the name in another alphabet than its own. Both are unaccented."""
    if len(sound := _sound(name)) < _SHORTEST:
        return
    stem = sound.removesuffix("a") if len(sound) > _SHORTEST + 1 else sound  # It is inflected.
    for word in dict.fromkeys(_NAME.findall(text)):
        if word.isascii() == name.isascii():
            continue
        heard = _sound(word)
        if "ァ" <= word[0] <= "ー":  # Kana adds vowels, and has no L or V.
            consonants = sound.translate(_AS_IN_KANA)
            is_alike = len(consonants) >= _SHORTEST and consonants == heard.translate(_AS_IN_KANA)
            if is_alike or heard == sound.replace("l", "r"):
                yield word
        elif heard.startswith(stem) and len(heard) <= len(sound) + _ENDING:
            yield word


@lru_cache(maxsize=4096)
def _sound(word: str) -> str:
    sound = "".join(
        unicodedata.name(letter).split()[-1].lower() if "ァ" <= letter <= "ヺ" else letter
        for letter in word.lower().translate(_LATIN)
    )
    for spelt, said in _ALIKE:
        sound = spelt.sub(said, sound)
    return sound
