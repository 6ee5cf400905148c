"""Names the coefficients of one question, and says why any does not apply."""

from dataclasses import dataclass

from adjudication.report.agreement.overall import Agreement
from adjudication.report.agreement.raters import RaterAgreement
from adjudication.stats.estimate import Estimate


@dataclass(frozen=True)
class Figure:
    key: str
    name: str
    estimate: Estimate | None
    inapplicable: str  # the reason, if there is no estimate


def other_coefficients(agreement: Agreement, among: RaterAgreement) -> tuple[Figure, ...]:
    """All but alpha and percent agreement, each with the reason if it does not apply."""
    cohen, ordered = among.cohen, agreement.level != "nominal"
    weighted = cohen if ordered else None
    no_scale = "no_categories" if agreement.ac1 is None else ""
    no_pairs = "" if agreement.pairable_items else "no_pairs"
    no_order = no_scale or ("" if ordered else "not_ordered")
    not_two = no_pairs or no_scale or "not_two_raters"
    rows = [
        ("ac1", "Gwet’s AC1", agreement.ac1, no_scale),
        ("ac2_linear", "Gwet’s AC2, linear weights", agreement.ac2_linear, no_order),
        ("ac2_quadratic", "Gwet’s AC2, quadratic weights", agreement.ac2_quadratic, no_order),
        ("fleiss_kappa", "Fleiss’ kappa", agreement.fleiss_kappa, no_scale),
        ("cohen_kappa", "Cohen’s kappa", cohen.plain if cohen else None, not_two),
        (
            "kappa_linear",
            "Cohen’s kappa, linear weights",
            weighted.linear if weighted else None,
            no_order or not_two,
        ),
        (
            "kappa_quadratic",
            "Cohen’s kappa, quadratic weights",
            weighted.quadratic if weighted else None,
            no_order or not_two,
        ),
        ("icc_2_1", "ICC(2,1)", among.icc, no_pairs or "not_fully_scored"),
    ]
    return tuple(Figure(*row) for row in rows)
