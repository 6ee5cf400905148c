"""Words and signs that carry clinical meaning, so that no removal may take them."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words(
    """no not never none nor neither nothing nobody nowhere without cannot non absent negative
    avoid stop except unless unable hardly rarely unlikely contraindicated dont cant wont
    ni nunca jamás nada nadie ningún ninguno ninguna sin tampoco evite evitar ausente negativo
    não nao nem jamais nenhum nenhuma ninguém sem"""
)
UNITS = _words(
    """mg g kg mcg ug μg ng pg ml dl l mmol μmol umol mol meq iu miu ui mmhg kpa cm mm bpm kcal
    unit units gram grams milligram milligrams microgram micrograms litre litres liter liters
    percent tablet tablets dose doses minute minutes hour hours day days week weeks month months
    year years daily weekly monthly hourly nightly bid tid qid qd prn
    unidades gramos gramas comprimido comprimidos dosis minuto minutos hora horas día días dia dias
    semana semanas mes mês meses año años ano anos diario diário"""
)
NUMBER_WORDS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty
    forty fifty sixty hundred thousand million half quarter once twice double triple
    cero uno dos tres cuatro cinco seis siete ocho nueve diez cien mil mitad doble
    dois duas três quatro sete oito nove dez cem metade dobro"""
)
COMPARISONS = _words(
    """more less fewer most least above below over under higher lower maximum minimum before after
    increase decrease positive left right only always
    más menos mayor menor máximo mínimo antes después mais maior depois positivo"""
)
UNCERTAINTY = _words(
    """may might could possibly possible probably probable likely perhaps uncertain unclear
    puede podría quizá quizás posible pode poderia talvez possível provável"""
)
SIGNALS = frozenset("✓✔✅☑✗✘❌❎☒✖🚫⛔🛑👍👎🔴🟠🟡🟢➕➖♀♂")

_KINDS = {
    "a negation": NEGATIONS,
    "a unit": UNITS,
    "a number": NUMBER_WORDS,
    "a comparison": COMPARISONS,
    "a statement of uncertainty": UNCERTAINTY,
}
_WORD = re.compile(r"[^\W\d_]+(?:['’]t\b)?")


def is_sign(character: str) -> bool:
    """A comparator, operator, arrow, tick or cross."""
    return (
        character in SIGNALS
        or character in "%‰°^"
        or unicodedata.category(character) in ("Sm", "Sc")
        or "ARROW" in unicodedata.name(character, "")
    )


def is_negation(word: str) -> bool:
    return word.casefold() in NEGATIONS or word.casefold().endswith(("n't", "n’t"))


def protected_content(text: str) -> tuple[str, str] | None:
    """The first thing in the text that must stay, and what kind of thing it is."""
    for character in text:
        if character.isnumeric():
            return character, "a number"
        if is_sign(character):
            return character, "a sign"
    for word in _WORD.findall(text):
        if is_negation(word):
            return word, "a negation"
        for kind, words in _KINDS.items():
            if word.casefold() in words:
                return word, kind
    return None


def protected_sequence(text: str) -> list[str]:
    """Every number, sign and protected word of the text, in order."""
    tokens = re.findall(rf"\d+(?:[.,]\d+)*|{_WORD.pattern}|\S", text)
    return [token.casefold() for token in tokens if protected_content(token)]
