"""The safety floor: exact one-sided bounds on a rate of harm, against the rate tolerated."""

from collections.abc import Collection
from math import ceil
from typing import Literal

from adjudication.stats.means import exact_bounds

Floor = Literal["pass", "fail", "not_demonstrated"]


def one_sided_bounds(events: int, cases: int) -> tuple[float, float]:
    """Each holds with 95% confidence on its own."""
    return exact_bounds(events, cases, tail=0.05)


def floor(events: int, cases: int, tolerance: float) -> Floor:
    lower, upper = one_sided_bounds(events, cases)
    if upper <= tolerance:
        return "pass"
    return "fail" if lower > tolerance else "not_demonstrated"


def all_floors(floors: Collection[Floor]) -> Floor:
    """One failure fails, and passing takes evidence on every question."""
    if "fail" in floors:
        return "fail"
    return "pass" if set(floors) == {"pass"} else "not_demonstrated"


def rounded_up(bound: float) -> float:
    """To a tenth of a percent, as it is printed: a bound of 5.03% must not read as 5.0%."""
    return ceil(round(1000 * bound, 9)) / 1000
