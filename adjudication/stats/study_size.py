"""The cases and clinician-hours that a study's aims need. Plain values in and out."""

from dataclasses import dataclass

from adjudication.stats import sample_size


@dataclass(frozen=True)
class Assumptions:
    """Shares and rates are in percent. An aim whose own numbers are missing is left out."""

    reviews_a_case: float
    minutes_a_review: float
    share: float = 50
    share_half_width: float | None = None
    items_a_case: float = 1
    correlation: float = 0
    tolerance: float | None = None
    alpha_half_width: float | None = None
    pilot_half_width: float | None = None
    pilot_cases: int | None = None


@dataclass(frozen=True)
class Need:
    aim: str
    cases: int
    hours: float


def needs_of(given: Assumptions) -> list[Need]:
    cases = {}
    if width := given.share_half_width:
        cases[f"Know a share near {given.share:g}% within ±{width:g} points"] = max(
            sample_size.for_share(
                given.share / 100, width / 100, given.items_a_case, given.correlation
            ),
            sample_size.for_extreme_share(width / 100, given.items_a_case, given.correlation),
        )
    if given.alpha_half_width and given.pilot_half_width and given.pilot_cases:
        cases[f"Know alpha within ±{given.alpha_half_width:g}"] = sample_size.for_alpha(
            given.alpha_half_width, given.pilot_half_width, given.pilot_cases
        )
    if given.tolerance:
        aim = f"Show severe harm in under {given.tolerance:g}% of cases, if none has any"
        cases[aim] = sample_size.for_safety(given.tolerance / 100)
    hours_a_case = given.reviews_a_case * given.minutes_a_review / 60
    return [Need(aim, number, number * hours_a_case) for aim, number in cases.items()]
