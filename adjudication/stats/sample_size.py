from math import ceil, log


def for_share(share: float, half_width: float, items_a_case: float, correlation: float) -> int:
    items = 1.96**2 * share * (1 - share) / half_width**2 * (1 + (items_a_case - 1) * correlation)
    return ceil(items / items_a_case)


def for_extreme_share(half_width: float, items_a_case: float, correlation: float) -> int:
    """For the exact interval of a share of 0 or 1, near which `for_share` asks for far too few."""
    items = log(0.025) / log(1 - half_width) * (1 + (items_a_case - 1) * correlation)
    return ceil(items / items_a_case)


def for_safety(tolerance: float) -> int:
    """To show a rate below the tolerance, if no case at all has the harm."""
    return ceil(log(0.05) / log(1 - tolerance))


def for_alpha(half_width: float, pilot_half_width: float, pilot_cases: int) -> int:
    # Rounded first, or 4.000000000000001 times the pilot would ask for one case more.
    return ceil(round(pilot_cases * (pilot_half_width / half_width) ** 2, 6))
