"""What a study's guesses choose among: declared options, else kinds, else a line-up."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cases import key
from cases.models import Study
from cases.protocol import SystemFacts
from cases.tables.headers import names_a_source
from cases.tables.vocabulary import words
from reviews.forms.wording import N_
from reviews.models import Guess

KIND_OPTIONS = {
    "clinician": N_("A clinician"),
    "assisted": N_("A clinician who used an AI model"),
    "model": N_("An AI model"),
}
Systems = Mapping[str, SystemFacts]


@dataclass(frozen=True)
class Offer:
    by: Guess.By
    options: list[str]  # in an order that says nothing; a line-up has none
    sources: int


def offer_in(study: Study) -> Offer:
    systems = key.sealed_systems(study)
    if declared := declared_options(systems):
        return Offer(Guess.By.OPTION, declared, len(declared))
    kinds = {facts.kind for facts in systems.values()}
    # Kinds would not fit in one table with guesses that were made among systems.
    made = Guess.objects.filter(reviewer__study=study).exclude(made_at=None)
    if len(kinds) > 1 and "" not in kinds and not made.exclude(by=Guess.By.KIND).exists():
        return Offer(Guess.By.KIND, [kind for kind in KIND_OPTIONS if kind in kinds], len(kinds))
    return Offer(Guess.By.LINE_UP, [], len(systems))


def declared_options(systems: Systems) -> list[str]:
    """None, unless each system has one that names no system. The key has its name for none."""
    options = {facts.guess_option or name for name, facts in systems.items()}
    return [] if names_a_system(options, systems) else sorted(options, key=str.casefold)


def names_a_system(options: Iterable[str], systems: Systems) -> bool:
    """A system that is called "clinician" may be offered as "A clinician", which says no more."""
    names = {*systems, *(facts.version for facts in systems.values() if facts.version)}
    telling = [_pieces(name) for name in names if _is_telling(name)]
    spellings = {_pieces(name).replace(" ", "") for name in names}
    return any(
        offered.replace(" ", "") in spellings or any(name in offered for name in telling)
        for offered in map(_pieces, options)
    )


def _pieces(text: str) -> str:
    """ "GPT-4o" and "gpt4o" are both " gpt 4 o "."""
    found = re.findall(r"\d+|[^\d ]+", " ".join(words(text.casefold())))
    return f" {' '.join(found) or text} "


def _is_telling(name: str) -> bool:
    plain = (word.removesuffix("s") for word in words(name))
    return any(len(word) > 1 and not word.isdigit() and not names_a_source(word) for word in plain)
