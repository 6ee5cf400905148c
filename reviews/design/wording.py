"""A design in plain words, for pages, commands and the report."""

from collections.abc import Callable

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


def shortfall(design: Design, forecast: Forecast, size: Callable[[float], str]) -> str:
    """Empty if the cases are enough. A simulation's own error is no shortfall."""
    if forecast.power >= POWER - 0.05:
        return ""
    goal = (
        f"An equally good system would meet the margin of {size(forecast.wanted)}"
        if design.aim == "non-inferior"
        else f"A difference of {size(forecast.wanted)} would be found"
    )
    return f"The cases are too few for the aim. {goal} in only {forecast.power:.0%} of studies."
