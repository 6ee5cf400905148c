"""What the values in a file of ratings mean, and which of them must be asked about."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from adjudication.report.agreement.worded_points import number_and_label
from adjudication.stats.alpha import Level
from annotate.grouping import grouped
from cases.importing.ratings import Ask, Offer, RatedQuestion
from cases.tables.problems import listed, quoted
from cases.tables.table import folded
from cases.tables.vocabulary import words

Meaning = Fraction | str
DecimalMark = Literal["point", "comma"]
_Doubts = dict[str, tuple[str, list[Offer]]]  # by the value as typed

_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})(e[+-]?\d{1,2})?")
_AMOUNT = re.compile(r"([+-]?[\d.,]{1,30})( ?%| [^\d\s]+)")
_PADDED = re.compile(r"\d+[.,]\d*[1-9]0+")
_DOTTED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_MOST_LISTED = 20
_COMMAED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SEVERAL = re.compile(r"[^;|]{1,40}([;|][^;|]{1,40})+|\w{1,3}(( ?[,/] ?| )\w{1,3}){2,}")
_MISSING_CODE = re.compile(r"-[1-9]|-?(9+|9+[78]|88+|77+)")
_NOT_RATED = re.compile(
    r"|n ?[/.] ?a\.?|#null!|skip(ped)?|unrated|no rating|not (applicable|rated|assessed|scored)"
    r"|(cannot|can ?not|can['’]t|unable to)[ _](judge|assess|rate)|does not apply"
    r"|no (se )?aplica(ble)?|n[aã]o (se aplica|aplic[aá]vel|avaliado)|no evaluado"
)
_PERHAPS_NOT_RATED = re.compile(
    r"[?.]+|na|nan|null|missing|blank|unknown|no (answer|response)|not (answered|available)"
    r"|(i )?do(n['’]?t| not) know|no s[eé]|n[aã]o sei"
)
_OFF_THE_LINE = re.compile(
    rf"{_PERHAPS_NOT_RATED.pattern}|unsure|not sure|unclear|no opinion|other|both .*"
)
_YES_NO = dict.fromkeys(("yes", "y", "true", "sí", "si", "sim"), "yes")
_YES_NO |= dict.fromkeys(("no", "n", "false", "não", "nao"), "no")
_DEGREE = re.compile(
    r"low|mid|medium|high|none|mild|minor|moderate|major|severe|poor|fair|good|excellent|bad"
    r"|worse|better|(dis)?agree|never|rarely|sometimes|often|always|very|partly|partial(ly)?"
    r"|baj[oa]|baix[oa]|alt[oa]|leve|moderad[oa]|grave"
)


@dataclass(frozen=True)
class Declared:
    level: Level | None = None
    scale: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    decimal_mark: DecimalMark | None = None  # The other one then marks thousands.


def meaning(text: str) -> Meaning:
    plain = folded(text).replace("−", "-")
    if _NUMBER.fullmatch(plain):
        return Fraction(plain.replace(",", "."))
    return plain.removesuffix(".") or plain


def is_no_rating(text: str) -> bool:
    return bool(_NOT_RATED.fullmatch(folded(text)))


def meanings(used: Collection[str], scale: Sequence[str], nominal: bool) -> dict[str, Meaning]:
    """Of the values and the scale's points. What one means can depend on the others."""
    found = {text: meaning(text) for text in (*used, *scale)}
    amounts = [_AMOUNT.fullmatch(folded(text)) for text in found]
    if not nominal and all(amounts) and len({a[2].strip() for a in amounts if a}) == 1:
        return {text: meaning(a[1]) for text, a in zip(found, amounts, strict=True) if a}
    is_of_numbers = not nominal and all(isinstance(found[point], Fraction) for point in scale)
    if is_of_numbers and (numbers := _labelled_numbers(used)):
        return found | numbers
    if nominal:
        found |= {text: text for text in (*_padded_twins(used), *_padded_twins(scale))}
    others = {one for one in found.values() if one not in _YES_NO}
    # Beside other letters, N is as likely to be a code of its own.
    if len(others) < len({*found.values()}) and not any(
        isinstance(one, str) and len(one) == 1 for one in others
    ):
        merged = {text: _YES_NO.get(str(one), one) for text, one in found.items()}
        if others == {0, 1}:
            merged = {t: {"0": "no", "1": "yes"}.get(str(one), one) for t, one in merged.items()}
        if len({merged[point] for point in scale}) == len(scale):
            return merged
    return found


def _labelled_numbers(used: Collection[str]) -> dict[str, Meaning]:
    """Such as "1 - Poor" beside "2", but not the codes "1 - Asthma" and "2 - Gout"."""
    bare = {one for one in map(meaning, used) if isinstance(one, Fraction)}
    worded = {text: number_and_label(text) for text in used if isinstance(meaning(text), str)}
    pairs = {pair for pair in worded.values() if pair}
    labels = {label for _, label in pairs}
    if not all(worded.values()) or not len(pairs) == len(labels) == len(dict(pairs)):
        return {}
    if any(is_no_rating(label) or _OFF_THE_LINE.fullmatch(label) for label in labels):
        return {}
    if not bare and (len(labels) < 3 or not are_degrees([*labels])):
        return {}
    numbers = {text: meaning(pair[0]) for text, pair in worded.items() if pair}
    return numbers if bare.isdisjoint(numbers.values()) else {}  # "3 (perhaps)" is a remark.


def are_degrees(scale: Sequence[str]) -> bool:
    """True of "mild, moderate, severe" and of "1 - Wrong, 2 - Right", not of diagnoses."""
    graded = (p[:1].isdigit() or any(map(_DEGREE.fullmatch, words(p))) for p in scale)
    beside = (is_no_rating(p) or _OFF_THE_LINE.fullmatch(folded(p)) for p in scale)
    return sum(graded) >= 2 and not any(beside)


def _padded_twins(texts: Collection[str]) -> list[str]:
    """Such as 1.10, where there is a 1.1 too."""
    plain = {text.replace(",", ".") for text in texts}
    return [t for t in texts if _PADDED.fullmatch(t) and t.replace(",", ".").rstrip("0") in plain]


def ask_if_unclear(question: RatedQuestion, given: dict[str, Meaning], declared: Declared) -> None:
    """For a question without a declared scale."""
    level, missing = declared.level, declared.missing
    doubts = {} if level == "nominal" or declared.decimal_mark else _thousands(given, level)
    doubts |= _missing_codes(given, level, missing)
    if level is None:
        doubts |= _missing_words(given, missing) | _codes(question, given) | _packed(given)
    for rating in question.ratings if doubts else ():
        if doubt := doubts.get(rating.value):
            where = f"{question.source}, {rating.place}"
            raise Ask(f"{where}: the rating {quoted(rating.value)} {doubt[0]}", *doubt[1])
    if level is None:
        _check_shared_words(question, given)


def _packed(given: dict[str, Meaning]) -> _Doubts:
    found = [t for t in given if _SEVERAL.fullmatch(t) and not re.search("[a-z]{2} [a-z]", t)]
    cause = (
        "looks like several in one cell. Give each a column, or its question, as in "
        '"Accuracy: 4; Clarity: 5".'
    )
    doubt = cause, [Offer("If each cell is one category", {"level": "nominal"})]
    return dict.fromkeys(found, doubt) if 2 * len(found) >= len(given) else {}


def _missing_codes(
    given: dict[str, Meaning], level: str | None, missing: tuple[str, ...]
) -> _Doubts:
    numbers = {one for one in given.values() if isinstance(one, Fraction)}
    codes = {number for number in numbers if _MISSING_CODE.fullmatch(str(number))}
    if len(rest := numbers - codes) < 2:
        return {}
    least, most = min(rest), max(rest)

    def is_apart(code: Fraction) -> bool:
        gap = max(least - code, code - most)
        if code < 0 <= least:
            return (gap >= 2 and most - least >= 2) or code <= -9
        return (code < 0 or code > most) and gap >= max(
            Fraction(3), (most - least) * (1 + (code > 9))
        )

    far = sorted(code for code in codes if is_apart(code))
    offers = [Offer("If it is one", {"missing": (*missing, *map(str, far))})]
    if len(numbers) <= _MOST_LISTED:
        points = tuple(f"{float(number):.15g}" for number in sorted(numbers))
        offers.append(Offer("If it is a rating", {"scale": points}))
    elif level is None or level == "ordinal":
        offers.append(Offer("If it is a rating", {"level": "interval"}))
    else:
        return {}  # Among so many measurements, it is one more.
    doubt = "is far from the others, like a code for no rating.", offers
    return {text: doubt for text, one in given.items() if one in far}


def _missing_words(given: dict[str, Meaning], missing: tuple[str, ...]) -> _Doubts:
    found = [text for text, one in given.items() if _PERHAPS_NOT_RATED.fullmatch(str(one))]
    if not found or len({one for text, one in given.items() if text not in found}) < 2:
        return {}
    offers = [
        Offer("If so", {"missing": (*missing, *found)}),
        Offer("If it is a category", {"level": "nominal"}),
    ]
    return dict.fromkeys(found, ("could mean that there is none.", offers))


def without_thousands(question: RatedQuestion, decimal_mark: DecimalMark) -> RatedQuestion:
    other, mark = ",." if decimal_mark == "point" else ".,"
    grouped_digits = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d+)?")
    ratings = [
        r._replace(value=r.value.replace(other, "")) if grouped_digits.fullmatch(r.value) else r
        for r in question.ratings
    ]
    return replace(question, ratings=ratings)


def _thousands(given: dict[str, Meaning], level: Level | None) -> _Doubts:
    numbers = {text: one for text, one in given.items() if isinstance(one, Fraction)}
    rest = [text for text in numbers if not _DOTTED.fullmatch(text)]
    # A dot in another number shows that it is a decimal point.
    may_group = not any("." in text for text in rest) and any(
        "," in text or abs(numbers[text]) >= 100 for text in rest
    )

    def doubt(if_thousands: DecimalMark, if_decimals: DecimalMark) -> tuple[str, list[Offer]]:
        return "could have decimals or thousands.", [
            Offer(
                "If it has thousands", {"decimal_mark": if_thousands, "level": level or "interval"}
            ),
            Offer("If it has decimals", {"decimal_mark": if_decimals}),
        ]

    doubts = {t: doubt("comma", "point") for t in numbers if may_group and _DOTTED.fullmatch(t)}
    return doubts | {text: doubt("point", "comma") for text in numbers if _COMMAED.fullmatch(text)}


def _codes(question: RatedQuestion, given: dict[str, Meaning]) -> _Doubts:
    """Two raters may pad differently, but one who writes both 1.1 and 1.10 means two things."""
    by_rater = grouped((r.rater, r.value) for r in question.ratings if r.value in given)
    offers = [
        Offer("If they are different codes", {"level": "nominal"}),
        Offer("If they are one number", {"level": "interval"}),
    ]
    return {
        text: (f"stands beside {quoted(text.rstrip('0'))}.", offers)
        for own in by_rater.values()
        for text in _padded_twins({*own})
    }


def _check_shared_words(question: RatedQuestion, given: dict[str, Meaning]) -> None:
    """A rater who writes S and U for safe and unsafe would never agree with anyone."""
    said = {
        (r.rater, one): r.value
        for r in question.ratings
        if isinstance(one := given.get(r.value), str)
    }
    users = grouped((one, rater) for rater, one in said)
    used = grouped(list(said))
    counts = grouped((r.rater, r.item) for r in question.ratings if r.value in given)
    for rater, own in used.items() if len(used) > 1 else ():
        if 2 <= len(own) <= len(counts[rater]) / 2 and all(len(users[one]) == 1 for one in own):
            raise Ask(
                f"{question.source}: only {quoted(rater)} writes "
                f"{listed([said[rater, one] for one in own])}, and never what the others write. "
                "Spell the values alike.",
                Offer("If they do differ", {"level": "nominal"}),
            )
