"""Finds the names of a study's systems, and of vendors and their products, in any spelling."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from cases.material import accents

from .families import NATIVE_NAMES

# Products whose names are also people, animals, stars or enzymes (GPT is a transaminase).
AMBIGUOUS_PRODUCTS = "claude|llama|bard|gemini|gemma|mistral|grok|copilot|gpt|palm|phi|command|kimi"
PRODUCTS = (
    "chatgpt|openai|deepseek|qwen|tongyi qianwen|mixtral|huatuogpt|openevidence|medgemma|med-?palm"
    "|meditron|chatglm|maritaca ai|mistral ai|meta ai|deepmind"
)
VENDOR_HOSTS = (
    r"openai\.com|chatgpt\.com|anthropic\.com|claude\.(?:ai|com)|(?:gemini|bard)\.google\.com"
    r"|vertexaisearch\.cloud\.google\.com|perplexity\.ai|openevidence\.com|mistral\.ai"
    r"|deepseek\.com|meta\.ai|x\.ai|grok\.com|copilot\.microsoft\.com|cohere\.com|qwen\.ai"
)
_VENDOR = re.compile(
    rf"\b(?:{PRODUCTS}|{VENDOR_HOSTS}|gpt-[345]|gpt[345]|claude[ -](?:[234]|opus|sonnet|haiku)"
    r"|gemini[ -](?:pro|flash|ultra|[123]\.\d)|llama-[234]|llama[234])(?:o|\d|\b)"
    rf"|\banthropic\b(?! principle)|{'|'.join(NATIVE_NAMES)}",
    re.ASCII,  # so that a name has edges in a script without spaces
)
_VENDOR_HINTS = (
    *PRODUCTS.replace("med-?", "").split("|"),
    *("gpt", "claude", "gemini", "llama", "anthropic", ".com", ".ai"),
    *NATIVE_NAMES,
)

_ORDINARY = re.compile(
    r"\d+|[^\W\d_]{1,3}|\w+(?:ologist|ician|iatrist)s?|(?:"
    r"doctor|nurse|surgeon|pharmacist|dentist|therapist|midwife|resident|student|specialist|expert"
    r"|consultant|attending|trainee|intern|junior|senior|generalist|provider|practitioner|patient"
    r"|human|person|people|author|reviewer|panel|team|staff|machine|computer|model|system|assistant"
    r"|chatbot|chat|agent|answer|response|output|completion|reply|text|baseline|control|reference"
    r"|gold|standard|ideal|truth|ground|guideline|textbook|usual|care|placebo|treatment|group"
    r"|intervention|test|candidate|option|version|variant|original|draft|final|default|base|tuned"
    r"|fine|prompt|zero|shot|with|without|search|retrieval|left|right|first|second|third|other"
    r"|alpha|beta|gamma|delta|small|medium|large|mini|short|long|good|best|weak|strong|fast|slow"
    r"|plain|simple|clinical|medical|health|general|primary|emergency|unknown|three|four|five"
    r"|before|after|current|previous|correct|wrong|careful|brief|safe|unsafe|blue|green|black|white"
    r"|médic[oa]|medic[oa]|humano|modelo|sistema|enfermer[oa]|enfermeir[oa]|respuesta|resposta"
    r")s?"
)
_AMBIGUOUS = re.compile(AMBIGUOUS_PRODUCTS)
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ENZYME = re.compile(r"gpt[ :=]+[\d.,]+ ?(?:i?u|ui)/l")  # and not GPT-4.5
_LONG_ENOUGH_TO_BE_UNIQUE = 11


@dataclass(frozen=True)
class _Spelling:
    name: str
    letters: str

    def occurs_in(self, folded: str) -> bool:
        body = r"[\W_]{0,6}+".join(map(re.escape, self.letters))
        # A short name must not be found across or inside other words.
        whole_word = rf"(?<![a-zа-я]){body}" + ("(?![a-zа-я])" * self.letters[-1].isalpha())
        if self.letters[-1].isdigit() and len(self.letters) < _LONG_ENOUGH_TO_BE_UNIQUE:
            whole_word += r"(?!\d)"
        return bool(re.search(whole_word, folded))


def study_names_in(text: str, system_names: tuple[str, ...]) -> list[str]:
    """The unmistakable names that occur, whatever their case, separators, accents or encoding."""
    spellings = _spellings(system_names)
    if not spellings:
        return []
    folded = _ENZYME.sub(" ", _fold(with_decoded(text)))
    letters = _NOT_ALPHANUMERIC.sub("", folded.replace(" ", ""))  # The first is much quicker.
    found = (
        spelling.name
        for spelling in spellings
        if spelling.letters in letters
        and (len(spelling.letters) >= _LONG_ENOUGH_TO_BE_UNIQUE or spelling.occurs_in(folded))
    )
    return list(dict.fromkeys(found))


def vendor_names_in(text: str) -> list[str]:
    lower = text.lower()
    if not any(hint in lower for hint in _VENDOR_HINTS):
        return []
    return list(dict.fromkeys(_VENDOR.findall(lower)))


def is_unmistakable(name: str) -> bool:
    """False for "physician", "A", "bard" or "model 1". An unknown word is taken for a name."""
    pieces = _PIECE.findall(_fold(name))
    if any(_AMBIGUOUS.fullmatch(piece) for piece in pieces):
        return len(pieces) > 1
    return not all(_ORDINARY.fullmatch(piece) for piece in pieces) or (
        sum(map(len, pieces)) > 4 and _is_code_name(name, pieces)
    )


def name_pattern(name: str) -> str:
    return r"[ _./:-]?".join(map(re.escape, _PIECE.findall(name))) + r"\+?"


def _is_code_name(name: str, pieces: list[str]) -> bool:
    """Ordinary pieces in a form that prose never has, as in "o3-mini" or "MedBot"."""
    return (len(pieces) > 2 and " " not in name and any(map(str.isdigit, pieces))) or bool(
        re.search("[a-z]{2}[A-Z][a-z]", name)
    )


def is_ordinary(word: str) -> bool:
    return bool(_ORDINARY.fullmatch(word))


def with_decoded(text: str) -> str:
    is_encoded = ("%" in text or "&" in text) and re.search(r"%[0-9A-Fa-f]{2}|&#?\w+;", text)
    return f"{text}\n{unquote(html.unescape(text))}" if is_encoded else text


@lru_cache(maxsize=16)
def _spellings(system_names: tuple[str, ...]) -> tuple[_Spelling, ...]:
    """Each name in full and, as models drop their suffixes, its shortest unmistakable start."""
    spellings = []
    for name in filter(is_unmistakable, system_names):
        for form in dict.fromkeys([name, name.rpartition("/")[2]]):
            pieces = _PIECE.findall(_fold(form))
            starts = (pieces[:count] for count in range(2, len(pieces)))
            shortest = next((start for start in starts if is_unmistakable(" ".join(start))), [])
            spellings += [
                _Spelling(name, "".join(spelling))
                for spelling in (pieces, shortest)
                if spelling and is_unmistakable(form)
            ]
    return tuple(dict.fromkeys(spellings))


def _fold(text: str) -> str:
    return unaccented(text).casefold()


def unaccented(text: str) -> str:
    return accents.unaccented(text, whole_letters=True)
