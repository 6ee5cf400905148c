"""What a list of cases can be narrowed to, and the tags and words by which a case is found."""

import json
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from adjudication.casebook.shapes import JudgedAnswer, JudgedCase
from annotate.audit.chain import sha256
from cases.material.accents import unaccented

ALL_MISSED = "all_missed"
OUTCOMES = {"won": "Won", "lost": "Lost", "tied": "Tied"}
EXAM_OUTCOMES = {"right": "Right", "wrong": "Wrong", ALL_MISSED: "All missed"}
HARMS = {"severe": "Severe", "any": "Some", "none": "None"}
DISPUTES = {
    "any": "Disputed",
    "disagreement": "Over a disagreement",
    "harm": "Over harm",
    "none": "Undisputed",
}
SORTS = {
    "telling": "Most telling",
    "harm": "Worst harm",
    "disagreement": "Widest disagreement",
    "case": "Case id",
}
_AROUND_A_WORD = string.punctuation + "“”‘’«»¿¡"


@dataclass(frozen=True)
class Filters:
    """With a system, the outcome, harm, dispute and fault are those of its answer."""

    search: str = ""
    system: str = ""
    outcome: str = ""
    harm: str = ""
    dispute: str = ""
    fault: str = ""
    subgroup: str = ""
    batch: str = ""
    sort: str = ""

    def tags(self) -> Iterator[str]:
        if self.system:
            yield _tag("system", self.system)
        for name in ("outcome", "harm", "dispute", "fault", "subgroup", "batch"):
            if value := getattr(self, name):
                of_the_case = name in ("subgroup", "batch") or (name, value) == _ALL_MISSED
                yield _tag(name, value, "" if of_the_case else self.system)


_ALL_MISSED = "outcome", ALL_MISSED


def tags_of(case: JudgedCase) -> str:
    own = {(*trait, name) for name, each in case.answers.items() for trait in _traits(each)}
    shared = {(name, value) for name, value, _ in own if (name, value) != ("harm", "none")}
    shared -= {("dispute", "none")}
    if not case.severity and any(each.severity == 0 for each in case.answers.values()):
        shared.add(("harm", "none"))
    if case.is_judged:
        shared.update(_disputes([cause for item in case.items for cause in item.disputes]))
    shared.update(("system", name) for name in case.answers)
    shared.update(("subgroup", name) for name in case.subgroups)
    shared.update(("batch", str(item.batch)) for item in case.items)
    shared.update([_ALL_MISSED] * case.all_missed)
    return " ".join(sorted(_tag(*each) for each in (*own, *shared)))


def _traits(answer: JudgedAnswer) -> Iterator[tuple[str, str]]:
    yield "outcome", answer.outcome
    if answer.severity is not None:
        yield "harm", "any" if answer.severity else "none"
    if answer.severe:
        yield "harm", "severe"
    yield from _disputes(answer.disputes)
    yield from (("fault", kind) for kind in answer.faults)


def _disputes(causes: list[str]) -> Iterator[tuple[str, str]]:
    return (("dispute", value) for value in (*causes, "any" if causes else "none"))


@lru_cache(maxsize=4_096)
def _tag(name: str, value: str, system: str = "") -> str:
    """A digest, so that no name is part of another and a database's LIKE cannot confuse two."""
    return sha256(json.dumps([name, value, system]))[:12]


def words_in(texts: Iterable[str]) -> list[str]:
    """Each once, without capitals, accents or the signs around it."""
    typed = set(" ".join(texts).casefold().split())
    words = {unaccented(word, whole_letters=True).strip(_AROUND_A_WORD) or word for word in typed}
    return sorted(words)
