"""The record as one run sees it: the case's own resources, and what that run has written."""

from collections.abc import Iterable, Sequence

from cases.material.accents import unaccented
from cases.tables.table import folded
from reviews.encounters.record.wording import Item
from reviews.encounters.vocabulary import words_of


class Record:
    def __init__(self, items: Iterable[Item]) -> None:
        self.items = tuple(items)
        self.patients = {item.patient: item for item in self.items if item.kind == "Patient"}

    def patients_called(self, said: str) -> list[Item]:
        """By id or record number, or else by any of their names. Nothing means everyone."""
        asked = folded(said.strip().removeprefix("Patient/").rpartition("|")[2])
        everyone = self.patients.values()
        by_name = (each for each in everyone if _names(asked) <= _names(each.name))
        return [each for each in everyone if asked in each.codes] or [*by_name]

    def name_of(self, patient: str) -> str:
        """Empty if there is nobody else. Namesakes are told apart by their birth."""
        own = self.patients[patient]
        is_shared = sum(each.name == own.name for each in self.patients.values()) > 1
        return (own.name + f" (born {own.date})" * is_shared) * (len(self.patients) > 1)

    def in_full(self, patient: str) -> str:
        """A task may give only a number, and reviewers must see that it is this patient's."""
        own = self.patients[patient]
        has_number = len(own.codes) > 1 and len(self.patients) > 1
        return f"{own.name} (record {own.said})" if has_number else self.name_of(patient)

    def name_for(self, codes: Sequence[str]) -> str:
        coded = (i for i in self.items if i.kind != "Patient" and set(codes) & set(i.codes))
        return next((item.name for item in coded if item.name), "")


def _names(text: str) -> set[str]:
    return set(unaccented(text).casefold().replace(",", " ").split())


def is_called(item: Item, said: str) -> bool:
    """By its code, or by words of its name."""
    words = words_of(said)
    is_named = words <= words_of(item.name) if words else folded(said) == folded(item.name)
    return folded(said) in item.codes or is_named
