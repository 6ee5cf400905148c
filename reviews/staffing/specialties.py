"""A specialty and its practitioner's title mean the same: a cardiologist practises cardiology."""

import re

_TITLES = {
    *("attending", "consultant", "doctor", "fellow", "physician", "registrar", "resident"),
    *("senior", "specialist", "especialista", "medico", "medicine", "medicina", "care", "in", "en"),
}
_ALSO_CALLED = {
    "gp": "general practice",
    "ent": "otolaryngology",
    "internist": "internal",
    "intensivist": "intensive",
    "critical": "intensive",
    "otorhinolaryngology": "otolaryngology",
    "otorhinolaryngologist": "otolaryngology",
}
# Only endings that leave the field as it is: psychology is not psychiatry.
_ENDINGS = [
    (re.compile(f"(?:{ending})s?$"), stem)
    for ending, stem in {
        "log(?:y|ist|ista|ia|o|a|ic|ical)": "log",
        "iatr(?:y|ist|ic|ician|ia|a)": "iatr",
        "surg(?:ery|eon|ical)|cirug(?:ia)|cirujan[oa]|cirurgi(?:a|ao)": "surg",
        "anesthe(?:sia|tic|tist|siolog)": "anesthe",
        "practi(?:ce|tioner)": "practi",
        "therap(?:y|ist)": "therap",
        "graph(?:y|er)": "graph",
        "nurs(?:e|ing)": "nurs",
        "midwi(?:fe|fery|ve)": "midwi",
        "pharmac(?:y|ist)": "pharmac",
        "dent(?:ist|istry|al)": "dent",
        "(?<=...)(?:ic|ician|icist|ist|y)": "",
    }.items()
]


def field_of(words: frozenset[str]) -> frozenset[str]:
    """The words are in lower case, and have no accents."""
    named = " ".join(_ALSO_CALLED.get(word, word) for word in words - _TITLES or words)
    return frozenset(map(_stem, named.split()))


def _stem(word: str) -> str:
    for ending, stem in _ENDINGS:
        word = ending.sub(stem, word)
    return word
