"""Bounds the work that goes into secondary figures. It counts, so that a report is repeatable."""

from dataclasses import dataclass

# The unit is one case's share of a bootstrap; starting one costs as much as this many cases.
_OVERHEAD = 200


@dataclass
class Allowance:
    left: int

    @classmethod
    def for_study(cls, reviews: int) -> "Allowance":
        return cls(min(11_000 + reviews, 35_000))

    def covers(self, cases: int, bootstraps: int = 1) -> bool:
        """Spends the cost of bootstraps over so many cases in all, if that much is left."""
        cost = cases + bootstraps * _OVERHEAD
        if cost > self.left:
            return False
        self.left -= cost
        return True
