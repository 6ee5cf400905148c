"""Finding an order in the study's price list."""

import re
from collections.abc import Iterable
from functools import lru_cache

from annotate.grouping import grouped
from cases.tables.table import folded
from reviews.encounters.orders import key_of


class PricedTests:
    def __init__(self, names: Iterable[str]) -> None:
        self._spelt = {folded(name): name for name in names}
        self._meant = grouped((key, name) for name in self._spelt.values() if (key := key_of(name)))

    def listed_as(self, order: str) -> str | None:
        """Where the list has one test twice, as with contrast and without, the nearer in words."""
        alike = self._meant.get(key_of(order), ())
        nearest = min(alike, key=lambda name: len(_words(name) ^ _words(order)), default=None)
        return self._spelt.get(folded(order), nearest)


@lru_cache(maxsize=2)
def priced_tests(names: tuple[str, ...]) -> PricedTests:
    """Kept, since a clinician's every order needs it, under the study's lock."""
    return PricedTests(names)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))
