"""How numbers and dates are written. Nothing here computes a statistic."""

from datetime import date, datetime, tzinfo


def count(number: int) -> str:
    return f"{number:,}"


def out_of(number: int, total: int) -> str:
    return f"{number:,} of {total:,}"


def decimal(value: float, places: int = 2) -> str:
    return with_minus(f"{value:z.{places}f}")


def limit(value: float) -> str:
    """As the form declares it."""
    return with_minus(f"{value:z,.15g}")


def percent(share: float) -> str:
    """Never rounds to "none" or "all" a share that is neither."""
    if 1e-9 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-9:
        return ">99.9%"
    return f"{share:z.0%}" if round(share, 9) in (0, 1) else f"{share:.1%}"


def points(difference: float) -> str:
    """Between two percentages."""
    return with_minus(f"{100 * difference:z.1f}")


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    # Rounded to 0.050, this would read as significant.
    return ">0.050" if 0.05 < p < 0.0505 else f"{p:.3f}"


def rank(interval: tuple[int, int] | None) -> str:
    if interval is None:
        return "not ranked"
    best, worst = interval
    return str(best) if best == worst else f"{best} to {worst}"


def with_minus(number: str) -> str:
    return number.replace("-", "−")


def day(when: date, zone: tzinfo | None = None) -> str:
    if isinstance(when, datetime):
        when = when.astimezone(zone)
    return f"{when.day} {when:%B} {when.year:04}"


def moment(when: datetime, zone: tzinfo) -> str:
    return f"{day(when, zone)}, {when.astimezone(zone):%H:%M %Z}"
