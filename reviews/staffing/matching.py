"""Who suits a case and who must not see it. Plain values in and out.

Names and conflicts are typed by people, so they are compared by their words, and generously: to
keep one reviewer too many from a case costs little.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from cases.material.accents import unaccented
from reviews.staffing.specialties import field_of

Members = frozenset[int]
_FILLER = frozenset(
    {"dr", "dra", "prof", "md", "phd", "the", "of", "and", "de", "none", "no", "n", "nil"}
)


@dataclass(frozen=True)
class Person:
    member: int
    name: str
    emails: Sequence[str] = ()
    specialties: Sequence[str] = ()
    languages: Sequence[str] = ()
    conflicts: Sequence[str] = ()


@dataclass(frozen=True)
class Needs:
    """Of a case. Where it lists several specialties, any one of them will do."""

    specialty: str = ""
    language: str = ""
    specialty_required: bool = False
    language_required: bool = False
    institution: str = ""
    authors: tuple[str, ...] = ()  # of the case and of its answers
    systems: tuple[int, ...] = ()  # that answered it


def terms(text: str) -> list[str]:
    """A list as people type it."""
    return list(dict.fromkeys(t.strip() for t in re.split(r"[,;\r\n]", text) if t.strip()))


def lines(text: str) -> list[str]:
    """A list whose entries may hold commas, as "Acme, Inc." does."""
    return list(dict.fromkeys(t.strip() for t in re.split(r"[;\r\n]", text) if t.strip()))


@cache
def _words(text: str) -> frozenset[str]:
    bare = unaccented(text.casefold()).replace("ae", "e")  # Paediatrics is pediatrics.
    return frozenset(re.findall(r"[^\W\d_]+|\d+", bare)) - _FILLER


def refer_alike(one: str, other: str) -> bool:
    """ "Mayo" and "I consult for the Mayo Clinic" do; "1" and "Reviewer 1" do not."""
    fewer, more = sorted((_words(one), _words(other)), key=len)
    return fewer <= more and any(len(word) > 1 and not word.isdigit() for word in fewer)


class Matcher:
    def __init__(self, people: Sequence[Person], ties: Mapping[int, Sequence[str]]) -> None:
        """`ties` gives each system's name, followed by its affiliations."""
        self._people, self._ties = people, ties
        self._everyone = frozenset(person.member for person in people)
        self._found: dict[tuple[str, object], Members] = {}
        self._fits: dict[tuple[str, str], dict[int, int]] = {}

    def barred_from_case(self, needs: Needs) -> Members:
        site = needs.institution
        barred = self._who("site", site, lambda p: _any_alike(p.conflicts, [site]))
        barred = barred.union(
            *map(self.named, needs.authors), *map(self._being_system, needs.systems)
        )
        if needs.specialty_required and needs.specialty:
            barred |= self._everyone - self.with_specialty(needs.specialty)
        if needs.language_required and needs.language:
            barred |= self._everyone - self.with_language(needs.language)
        return barred

    def barred_from_system(self, system: int) -> Members:
        ties = self._ties[system]
        return self._who("tied", system, lambda p: _any_alike(p.conflicts, ties))

    def fit(self, needs: Needs) -> Mapping[int, int]:
        """How many of the case's two wishes each member meets."""
        if (wishes := (needs.specialty, needs.language)) not in self._fits:
            meeting = self.with_specialty(needs.specialty), self.with_language(needs.language)
            self._fits[wishes] = {
                member: sum(member in group for group in meeting)
                for member in meeting[0] | meeting[1]
            }
        return self._fits[wishes]

    def with_specialty(self, wanted: str) -> Members:
        return self._who("specialty", wanted, lambda p: _any_field(p.specialties, terms(wanted)))

    def with_language(self, wanted: str) -> Members:
        return self._who("language", wanted, lambda p: _any_equal(p.languages, [wanted]))

    def named(self, author: str) -> Members:
        def is_author(person: Person) -> bool:
            by_address = any(email.casefold() in author.casefold() for email in person.emails)
            return by_address or refer_alike(author, person.name)

        return self._who("author", author, is_author)

    def _being_system(self, system: int) -> Members:
        """A column of answers may be headed with a clinician's name."""
        name = self._ties[system][0]
        return self._who("system", system, lambda p: _any_equal([p.name, *p.emails], [name]))

    def _who(self, kind: str, what: object, test: Callable[[Person], bool]) -> Members:
        if (kind, what) not in self._found:
            self._found[kind, what] = frozenset(p.member for p in self._people if test(p))
        return self._found[kind, what]


def _any_alike(some: Iterable[str], others: Sequence[str]) -> bool:
    return any(refer_alike(one, other) for one in some for other in others)


def _any_field(some: Iterable[str], others: Sequence[str]) -> bool:
    fields = {field_of(_words(other)) for other in others if _words(other)}
    return any(field_of(_words(one)) in fields for one in some)


def _any_equal(some: Iterable[str], others: Sequence[str]) -> bool:
    return any(_words(one) and _words(one) == _words(other) for one in some for other in others)
