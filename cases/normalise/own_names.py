"""Finds an answer's own source in it: any distinctive word of a name, model id, maker or author.

A word is presumed to name the source. What excuses it is a short list: the case uses it, or it
plainly stands in another sense. Nothing excuses it where the writer introduces themselves by it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Literal

from .characters import plain_characters
from .disguises import has_other_alphabet, sounding_like, spelt_out
from .families import FAMOUS_NAMES, NATIVE_NAMES, families_of
from .names import is_ordinary, unaccented, with_decoded
from .values import Own

# distinctive: in any letter case. capital: with a capital, as it is an ordinary word without one.
# inside: with a capital that no sentence or heading explains. spelt: exactly as in the name.
# introduced: only after "I am" and the like. speaking: also before "suggests" and the like.
_Where = Literal["distinctive", "capital", "inside", "spelt", "introduced", "speaking"]

_LETTER = "A-Za-zßæøłđıÆØŁĐ"
_WORD = re.compile(rf"[{_LETTER}]+|[^\W\d_{_LETTER}]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CODE = re.compile(r"(?<![^\W_])[A-Za-z]\d{1,2}(?![^\W_])")
_GENERIC = re.compile(
    r"[^\W\d_]|ai|ia|ki|llm|lm|rag|cot|sft|dpo|api|app|bot|med|doc|gp|md|rn|er|ed|icu|pro|max|it|hf"
    r"|exp|dev|web|raw|ft|fp|bf|int|gguf|awq|instruct|latest|preview|lite|plus|labs?|inc|ltd|llc"
    r"|plc|gmbh|corp|co|sa|ag|com|org|net|the|of|and|for|de|del|da|do|dos|das|la|el|van|von|dra?"
    r"|mrs?|ms|prof|phd|mbbs|jr|healthcare|medicine|clinic|hospital|university|institute|school"
    r"|cent(?:er|re)|college|foundation|company|research|technolog(?:y|ies)|salud|saude|clinica"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|one|two|new|old|no|arm|run|set"
    r"|\w+ology"
)
_ROLE = re.compile(
    r"doctor|nurse|\w+(?:ologist|ician)|reviewer|author|writer|expert|resident|coordinator"
    r"|key|holder|patient|guideline|clinical|medical"
)
_GENERIC_ENDING = re.compile("(?:健康|医生|醫生|助手|医疗|醫療|大模型|模型|科技|公司|智能|医院)+$")
_ALSO_A_WORD = re.compile(
    "llama|palm|meta|bard|falcon|nova|titan|granite|sonnet|haiku|opus|flash|turbo|cohere|coral"
    "|perplexity|sonar|sabia|ultra|nano|scout|instant"
)
_ABBREVIATIONS = frozenset({"ada", "phi", "aya", "ana"})
_OTHER_SENSE = re.compile(
    r"Llama (?:al?|de|inmediatamente|ya|hoy|ahora|bites?)\b|Palms?(?: of| oil)"
    r"|Meta(?:[- ]?(?i:an[ae]l|regres)|s? (?:de|terap)|s?:)|Nova (?:[a-z]+cao|consulta|dose|Scotia)"
    r"|Bard (?:catheter|port|mesh)|Flash (?:pulmonary|glucose)"
    r"|Claude(?:[ -]Bernard|(?:'s)? syndrome)|NOVA (?:class|group|food|[1-4]\b)|Coral (?:cut|snake)"
)
_ENZYME_VALUE = re.compile(r"GPT[\s:=()*|<>≤≥]*(?:\d{2,}(?![\dBb])|\d+(?:[.,]\d+)? ?(?:I?U|UI)\b)")
_LIVER = re.compile(
    r"(?<![A-Za-z])(?:S?GOT|AST|ALA?T|GGT|TGO|I?UI?/[Ll])(?![A-Za-z])"
    r"|(?i:transamin|aminotransf|liver|hepat|enzym|enzim|higado|figado|leber)|肝|[转轉]氨"
    r"|GPT[^.\n]{0,20}?(?:raised|elevad|elevated|high|normal|level|erhoht|(?:is|of|de) \d\d)"
)
_VERSION = re.compile(r"[ -]?v?\d(?:\.\d+|o|\d*[Bb])?(?![\w/%]|[ -]?(?:mg|ml|times|days|veces|cm))")
_SPEAKS = re.compile(r",? (?:here\b|aqui\b|suggests|recommends|advises|says|thinks|believes)")
_INTRODUCTION = re.compile(
    r"(?i:\b(?:I am|I['’]m|my name is|call me|soy|me llamo|mi nombre es|sou|me chamo|meu nome e"
    r"|je suis|je m['’]appelle|ich bin|ich hei(?:ß|ss)e|mi chiamo|ik ben|here at|we at|я|меня зовут"
    r"|(?:model|assistant|AI),? (?:from|by|(?:developed|created|trained|made|built) by))"
    r"(?: (?:el|la|o|a)(?= ))?|我是|我叫|私は|저는)[ *_\"“-]*\Z"
)
_INSIDE_A_SENTENCE = re.compile(
    r"(?:\b[a-z]+,? |\b(?:Dra?|Prof|Mrs?|Ms)\.? |\b(?:Doctor|Nurse|Ask|At) |[^\x00-\u2fff])[*_]*\Z"
)
_TITLE = re.compile(r"\b(?:dra?|prof)\.? \Z", re.IGNORECASE)
_COMPANY = re.compile(r",? (?:Inc|Ltd|LLC|plc|GmbH|Corp|AG|S\.?A)\.?\Z")
# As a name is typed where its own letters are not to hand.
_TYPED = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa", "ł": "l", "'": "", "’": ""}
)
_LOOK_BACK = 60
_SENTENCE_OR_SO = 120


@dataclass(frozen=True)
class _Term:
    spelling: str
    where: _Where
    is_its_name: bool = False  # and not its maker's or author's, so that a frame may cut it

    @cached_property
    def needle(self) -> str:
        """Whatever text has the term has this, once it is squeezed."""
        is_latin = re.match(f"[{_LETTER}]", self.spelling)
        return _squeezed("".join(_pieces(self.spelling)) if is_latin else self.spelling)


def own_names_in(text: str, own: Own, *, by_the_system: bool = True) -> list[str]:
    """As the text spells them. Anyone who introduces themselves as a famous model is found too."""
    terms = _terms(own.names, own.makers, own.people)
    sought = terms + _FAMOUS * by_the_system
    found = {word.lower(): word for _, word in _found(text, sought, own, by_the_system)}
    return [*found.values(), *dict.fromkeys(_disguised(_searchable(text), terms, own))]


def uncommon_names_in(text: str, own: Own) -> list[str]:
    """For a study's own wording, in which a system called Concise is only a word."""
    found = own_names_in(text, own, by_the_system=False)
    return [name for name in found if name.lower() not in common_words()]


def names_to_cut(text: str, own: Own) -> tuple[str, ...]:
    """The system's names, for the frames to try, if the text has any of them."""
    terms = [term for term in _terms(own.names, own.makers, own.people) if term.is_its_name]
    if found := {term.spelling for term, _ in _found(text, terms, own, by_the_system=True)}:
        return tuple(sorted({*found, *own.names}))
    return ()


def _found(
    text: str, terms: Iterable[_Term], own: Own, by_the_system: bool
) -> Iterator[tuple[_Term, str]]:
    text = _searchable(text)
    squeezed = _squeezed(text)
    for term in terms:
        if term.needle not in squeezed:
            continue
        for found in _pattern(term.spelling).finditer(text):
            if (by_the_system and _is_introduced(term, found)) or (
                _names_it(term, found) and not _case_uses(term, own.case)
            ):
                yield term, found[0]


def _disguised(text: str, terms: Iterable[_Term], own: Own) -> Iterator[str]:
    runs, is_foreign = spelt_out(text), has_other_alphabet(text)
    for term in terms:
        if term.where == "introduced" or term.needle in _ABBREVIATIONS or len(term.needle) < 3:
            continue
        words = [run for run in runs if term.needle in _squeezed(run)]
        # A famous name is listed in both alphabets already.
        is_other = has_other_alphabet(term.spelling) and term.spelling not in _LISTED
        if term.where == "distinctive" and (is_foreign or is_other):
            words += sounding_like(term.spelling, text)
        if words and not _case_uses(term, own.case):
            case = _searchable(own.case)
            if not any(sounding_like(term.spelling, case)):
                yield from (word for word in words if word not in case)


@lru_cache(maxsize=8)
def _squeezed(text: str) -> str:
    text = text.lower()
    for separator in " _.-·":
        text = text.replace(separator, "")
    return text


@lru_cache(maxsize=8)  # Each pass asks for the same text.
def _searchable(text: str) -> str:
    return unaccented(plain_characters(with_decoded(text)))


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LOOK_BACK, 0) : found.start()]


def _is_introduced(term: _Term, found: re.Match[str]) -> bool:
    may_be_a_name = not found[0][0].islower() or (
        term.where in ("distinctive", "capital") and found[0] not in common_words()
    )
    return may_be_a_name and bool(_INTRODUCTION.search(_before(found)))


def _names_it(term: _Term, found: re.Match[str]) -> bool:
    word, text = found[0], found.string
    if term.where in ("introduced", "spelt"):
        return term.where == "spelt" and word == term.spelling
    speaks = bool(_SPEAKS.match(text, found.end()))
    if term.where == "speaking":
        return speaks and word == term.spelling
    if _is_abbreviation(term, found) or _OTHER_SENSE.match(text, found.start()):
        return False
    if term.where == "distinctive":
        return word.lower() not in common_words()  # as it may be, with an ending
    if term.where == "capital":
        return not word.islower() or (
            word not in common_words()
            and bool(speaks or _VERSION.match(text, found.end()) or _TITLE.search(_before(found)))
        )
    return word.istitle() and bool(
        _INSIDE_A_SENTENCE.search(_before(found)) or speaks or _is_signed(found)
    )


def _is_signed(found: re.Match[str]) -> bool:
    is_last = not found.string[found.end() : found.end() + _LOOK_BACK].strip(" .\n*_")
    return is_last and _before(found).rstrip(" *_").endswith(("\n", "-", "—"))


def _is_abbreviation(term: _Term, found: re.Match[str]) -> bool:
    """The American Diabetes Association is not Ada, and GPT is also a liver enzyme."""
    word, text = found[0], found.string
    if word == "GPT":
        near = text[max(found.start() - _SENTENCE_OR_SO, 0) : found.end() + _SENTENCE_OR_SO]
        is_model = _VERSION.match(text, found.end()) or _SPEAKS.match(text, found.end())
        return bool(
            _ENZYME_VALUE.match(text, found.start()) or (_LIVER.search(near) and not is_model)
        )
    is_short_name = len(word) <= 3 and term.spelling.istitle()
    return (
        word.isupper()
        and word != term.spelling
        and (word.lower() in _ABBREVIATIONS or is_short_name)
        and not _is_signed(found)
    )


def _case_uses(term: _Term, case: str) -> bool:
    case = _searchable(case)
    return any(
        not _is_abbreviation(term, found)
        and not (found[0].lower() == "meta" and case.startswith("-", found.end()))
        and (term.where != "spelt" or found[0] == term.spelling)
        for found in _pattern(term.spelling).finditer(case)
    )


@lru_cache(maxsize=4096)
def _pieces(spelling: str) -> list[str]:
    return re.findall(r"[^\W_]+", _CAMEL.sub(" ", spelling)) or [spelling]


@lru_cache(maxsize=4096)
def _pattern(spelling: str) -> re.Pattern[str]:
    """Its edges are those of Latin words and of camelCase: other scripts may have no spaces."""
    body = r"[ _.-]{0,2}".join(map(re.escape, _pieces(spelling)))
    if not re.match(f"[{_LETTER}]", spelling):
        body = "[ -]?".join(map(re.escape, spelling.split("-")))
        return re.compile(rf"(?<![а-яα-ω]){body}", re.IGNORECASE)
    # A long name may be inflected, or run into the next word of an address.
    is_long = len(spelling) >= 5 and not _is_a_word(spelling)
    ending = r"(?:[a-z]{1,3}|health|care|[a-z]*(?=\.(?:com|org|net|ai|io)\b))??" * is_long
    in_a_host = r"|(?=[a-z]{5,30}\.(?:com|org|net|ai|io)\b)" * is_long
    start = rf"(?:(?<![{_LETTER}])|(?<=[a-z]{{2}})(?=[A-Z])|(?=[a-z.]{{4,30}}@){in_a_host})"
    end = r"(?!\d)" * spelling[-1].isdigit() + rf"(?:(?![{_LETTER}])|(?<=[a-z])(?=[A-Z]))"
    return re.compile(rf"{start}(?i:{body}){ending}{end}")


@lru_cache(maxsize=2048)
def _terms(
    names: tuple[str, ...], makers: tuple[str, ...], people: tuple[str, ...]
) -> tuple[_Term, ...]:
    terms = [term for name in names for term in _terms_of(name, is_its_name=True)]
    terms += [term for maker in makers for term in _terms_of(maker)]
    for family in list(families_of([term.spelling.lower() for term in terms])):
        terms += [_word(name, True) for name in unaccented(family.names).split()]
        terms += map(_word, unaccented(f"{family.makers} {family.native} {family.also}").split())
    spellings = (spelling for person in people for spelling in (person, person.translate(_TYPED)))
    terms += [term for person in dict.fromkeys(spellings) for term in _person(person)]
    return tuple(dict.fromkeys(terms))


def _terms_of(name: str, is_its_name: bool = False) -> Iterator[_Term]:
    name = _COMPANY.sub("", unaccented(name))
    words = [word for word in _words(name) if not _is_generic(word)]
    for word in words:
        is_alone = len(words) == 1 and (name == word or not word.islower())
        if word.lower() in common_words() and not is_alone:
            yield _Term(word, "inside", is_its_name)
        else:
            yield _word(word, is_its_name)
    for word in _WORD.findall(name)[:1]:  # "Delta" of "Delta Health"
        if not words and len(word) > 2 and word.istitle() and not _ROLE.fullmatch(word.lower()):
            yield _Term(word, "speaking")
    for word in re.findall(r"[A-Za-z]{2,}\d+(?![\d.]*[A-Za-z])", name):  # "Med42"
        yield _Term(word, "distinctive", is_its_name)
    for code in _CODE.findall(name):  # "o3" is a model, but "O3" and "B12" are not.
        yield _Term(code, "spelt" if code.startswith("o") else "introduced", is_its_name)
    if len(name.split()) > 1 and not name.islower():  # "K Health" has no word of its own.
        yield _Term(" ".join(name.split()), "spelt", is_its_name)


def _word(word: str, is_its_name: bool = False) -> _Term:
    lower = word.lower()
    is_short = len(word) <= 3 and word.isascii() and lower != "gpt"
    return _Term(word, "capital" if is_short or _is_a_word(word) else "distinctive", is_its_name)


def _person(person: str) -> Iterator[_Term]:
    """A name or an address. Dr White is found, and "White cells are raised" is not."""
    name = unaccented(re.sub(r"@\S+", "", person))
    for word in _WORD.findall(name):
        if _GENERIC.fullmatch(word.lower()) and word.lower() not in ("may", "max", "jan", "jun"):
            continue
        if word.lower() in common_words() or _is_generic(word):
            if not _ROLE.fullmatch(word.lower()):
                yield _Term(word.title(), "inside")
        else:
            yield _word(word.title())
            if re.fullmatch("[\u4e00-\u9fff]{2,4}", word):  # The surname, with a title.
                yield from (_word(word[0] + title) for title in ("医生", "醫生", "大夫", "医师"))
    if len(name.split()) > 1 and not re.search(r"\d", name):
        yield _Term(" ".join(name.split()), "spelt")


def _words(name: str) -> Iterator[str]:
    for word in _WORD.findall(name):
        pieces = _CAMEL.split(word)
        yield _GENERIC_ENDING.sub("", word)
        if len(pieces) > 1:  # "Zyntra" of "ZyntraBot", but not "Seek" of "DeepSeek"
            yield from (p for p in pieces if len(p) > 2 and p.lower() not in common_words())


def _is_a_word(word: str) -> bool:
    return word.lower() in common_words() or bool(_ALSO_A_WORD.fullmatch(word.lower()))


def _is_generic(word: str) -> bool:
    lower = word.lower()
    return not word or bool(_GENERIC.fullmatch(lower)) or (len(word) > 3 and is_ordinary(lower))


@lru_cache(maxsize=1)
def common_words() -> frozenset[str]:
    """Frequent lower-case words of public answers and exams, in English, Spanish and Portuguese."""
    return frozenset(files(__package__).joinpath("common_words.txt").read_text("utf-8").split())


_LISTED = frozenset(map(unaccented, FAMOUS_NAMES + NATIVE_NAMES))
_FAMOUS = tuple(_Term(unaccented(name), "introduced") for name in FAMOUS_NAMES)
