"""A design in plain words, for pages, commands and the report."""

from collections.abc import Callable, Iterator
from math import comb

from annotate.wording import counted
from reviews.design.terms import POWER, Design, Forecast


def size_writer(kind: str, unit: str = "") -> Callable[[float], str]:
    """For a difference on a question of this type."""

    def write(size: float) -> str:
        if kind == "preference":
            return f"{(1 + size) / 2:.0%} of the votes against {(1 - size) / 2:.0%}"
        if kind in ("scale", "number"):
            return f"{float(f'{size:.2g}'):,g} {unit or 'on the scale'}"
        return f"{100 * size:.2g} percentage points"

    return write


def in_hours(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 9.95 else f"{max(hours, 0.1):.1f}"


def what_it_can_find(design: Design, forecast: Forecast, size: Callable[[float], str]) -> str:
    cases = f"With up to {counted(design.cases, 'case')}"
    if not forecast.difference:
        return f"{cases}, not even the greatest difference would be found reliably."
    least = size(forecast.difference)
    if design.aim == "non-inferior":
        return (
            f"{cases}, the narrowest margin that an equally good system will meet {POWER:.0%} of "
            f"the time is {least}."
        )
    return f"{cases}, the smallest difference that it will find {POWER:.0%} of the time is {least}."


def what_sets_the_hours(design: Design) -> Iterator[str]:
    if design.systems > 2:
        yield (
            "That is the leader’s lead over each of the others, who are taken to be equal."
            if design.aim == "best"
            else "That is the gap from each system to the next. Most pairs are then further apart, "
            "so a ranking can take fewer hours than finding the best."
        )
    if design.systems > 2 and design.matchings:
        shown, pairs = design.items_a_case(design.systems), comb(design.systems, 2)
        yield (
            f"Reviewers see {'all' if shown == pairs else f'{shown} of the'} {pairs} pairs of each "
            "case. Fewer cases need more pairs each, which can take more hours."
        )
    if design.floor_cases:
        yield f"For the safety floor, {design.floor_cases:,} cases are rated twice in any event."


def shortfall(
    design: Design, forecast: Forecast, size: Callable[[float], str], *, by_hours: bool
) -> str:
    """Empty if there is none. A simulation's own error is no shortfall."""
    too_few = f"The {'hours' if by_hours else 'cases'} are too few for the aim."
    if by_hours and not design.margin:  # They were given in place of a difference.
        return "" if forecast.difference else too_few
    if forecast.power >= POWER - 0.05:
        return ""
    goal = (
        f"An equally good system would meet the margin of {size(forecast.wanted)}"
        if design.aim == "non-inferior"
        else f"A difference of {size(forecast.wanted)} would be found"
    )
    share = f"only {forecast.power:.0%}" if forecast.power >= 0.01 else "under 1%"
    return f"{too_few} {goal} in {share} of studies."
