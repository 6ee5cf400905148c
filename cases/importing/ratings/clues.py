"""What a header, or the name of a sheet or file, looks like: a rater, an item or a question."""

import re
from collections.abc import Collection, Sequence

from cases.tables.headers import known_field, names_a_model
from cases.tables.margins import is_summary
from cases.tables.vocabulary import spelling_key, words

WHO = "rater|reviewer|annotator|judge|expert|coder|observer|worker|grader|reader"
_ALSO_WHO = "evaluator|assessor|evaluador|avaliador|revisor"
_ONE_RATER = re.compile(f"({WHO}|{_ALSO_WHO})([0-9]+|[a-z])|(r|label|rating|score)[0-9]+")
_A_PERSON = re.compile(rf"({WHO}|{_ALSO_WHO}|dra?|prof)\d*")
ONE_ITEM = re.compile(
    r"(?<![^\W_])(?:case|answer|item|vignette|response|scenario|patient|sample|image|pair|caso"
    r"|respuesta|resposta|c)[ _#-]*(\d+)",
    re.IGNORECASE,
)
_ONE_SYSTEM = re.compile(r"(model|system|answer|response|modelo|sistema)[a-z]")
# These agree with the raters by construction.
_DERIVED = re.compile(
    "final|consensus|majority|mean|average|avg|median|total|gold|truth|adjud|tiebr"
)
_SPREAD = re.compile(r"sd|sem?|st(an)?d(ard)?(dev(iation)?)?|stdev|variance|min|max|range|iqr|n")
_NUMBERED_QUESTION = re.compile(r"(q|question|item|criterion|pregunta|pergunta)\d+")
# What raters are asked about, as against what they are called.
_QUALITY = re.compile(
    r"\w{4,}(ness|ity|tion|idad|idade|cion|cao)"
    r"|(accura|adequa|bias|clar[ei][td]|clear|coheren|complet|concis|consisten|correct|empath|empat"
    r"|eviden|exactit|factual|fluen|harm|helpful|omis|overall|precis|readab|reasoning|relevan|safe"
    r"|segur|useful)\w*|risk|tone|style|error|errors|grammar|depth|acc|winner|prefer\w*"
)
_REMARK = re.compile(r"(comm?ent|observa[cç]|remark|feedback|justifica|explanat)\w*|not[ae]s|note")
_BACKGROUND = re.compile(
    r"special(i?ty|ties)|especialidade?|years?|experience|age|sex|gender|country|institution|topic"
    r"|hospital|consent|date|time|fecha|language|email|prompt|text|id|number"
)


def is_one_rater(name: str) -> bool:
    return bool(_ONE_RATER.fullmatch(spelling_key(name)))


def numbered_raters(headers: Sequence[str]) -> list[str]:
    """Two or more headers such as "Rater 1" or "reviewer_b"."""
    found = [header for header in headers if is_one_rater(header)]
    return found if len(found) >= 2 else []


def is_derived(header: str) -> bool:
    return bool(_DERIVED.search(spelling_key(header)))


def sums_up(header: str) -> bool:
    """Stricter than `is_derived`, since "Is it truthful?" and "Meaning" are questions."""
    return "?" not in header and any(map(_DERIVED.fullmatch, words(header)))


def statistics_among(headers: Sequence[str]) -> list[str]:
    """A row's mean or total, and what follows it. Alone, SD and Max may be raters."""
    start = next((at for at, header in enumerate(headers) if is_summary(header)), len(headers))
    found = [h for h in headers[start:] if is_summary(h) or _SPREAD.fullmatch(spelling_key(h))]
    return found + [header for header in headers[-1:] if header == "All"]  # pandas' margin


def is_remark(header: str) -> bool:
    """True of "Accuracy notes", not of "Accuracy of the note"."""
    *before, last = ["", *words(header)]
    if not _names_a_quality(header):
        return any(map(_REMARK.fullmatch, (*before, last)))
    is_last = bool(_REMARK.fullmatch(last)) and not {*before} & {"of", "the", "this"}
    return is_last or any(word.startswith(("comment", "coment")) for word in before)


def is_background(header: str) -> bool:
    """About the rater or the case, and no judgement of an answer."""
    if known_field(header) or spelling_key(header) == "correctdiagnosis":
        return "?" not in header
    is_about = any(map(_BACKGROUND.fullmatch, words(header)))
    is_about = is_about or spelling_key(header) in ("answer", "response", "output", "role")
    return is_about and not ONE_ITEM.search(header) and not _names_a_quality(header)


def _names_a_quality(header: str) -> bool:
    plain = (w for w in words(header) if not _REMARK.fullmatch(w) and not _BACKGROUND.fullmatch(w))
    return any(_QUALITY.fullmatch(word) and not word.endswith("tion") for word in plain)


def are_questions(headers: Sequence[str]) -> bool:
    """Not "Accuracy Ana" and "Accuracy Bo", which ask one thing."""
    found = [asked(header) for header in headers]
    return len(set(found)) > 1 and 2 * sum(map(bool, found)) >= len(headers)


def asked(header: str) -> str:
    if header.endswith("?") or _NUMBERED_QUESTION.fullmatch(spelling_key(header)):
        return header
    qualities = filter(_QUALITY.fullmatch, words(header))
    return " ".join(word.rstrip("0123456789") for word in qualities)


def looks_like(names: Collection[str], questions: Collection[str] = ()) -> str:
    """The role that half or more of the names suggest, if any. `questions` are spelling keys."""
    found = [_suggested(name, questions) for name in set(names)]
    roles = ("item", "rater", "system", "question")
    return next((role for role in roles if found and 2 * found.count(role) >= len(found)), "")


def _suggested(name: str, questions: Collection[str]) -> str:
    key = spelling_key(name)
    if key in questions:
        return "question"
    if ONE_ITEM.search(name) or re.search(r"\svs\.?\s", name):
        return "item"
    if is_one_rater(name) or ("?" not in name and any(map(_A_PERSON.fullmatch, words(name)))):
        return "rater"
    if names_a_model(name) or _ONE_SYSTEM.fullmatch(key):
        return "system"
    return "question" if asked(name) else ""
