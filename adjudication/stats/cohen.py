"""Cohen's kappa, for two fixed raters on the items that they share."""

from dataclasses import dataclass

import numpy as np

from adjudication.stats.agreement import percent_agreement, virtual_items
from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined
from adjudication.stats.ratings import Ratings, Scale, sparse_tally


@dataclass(frozen=True)
class Kappas:
    percent_agreement: Estimate
    plain: Estimate
    # The weighted two mean something only on an ordered scale.
    linear: Estimate
    quadratic: Estimate


def measure_kappas(ratings: Ratings, scale: Scale, seed: int | None) -> Kappas:
    shared = ratings.pairable.mirrored(scale.mirror)
    if not shared.cases:
        return Kappas(*[undefined("no_pairs")] * 4)
    if len(np.unique(shared.rater)) != 2:
        raise ValueError("Cohen's kappa is for two fixed raters.")
    q, (one, other) = len(scale.labels), shared.pairs
    given = shared.code[one] * q + shared.code[other]
    # Either rater may be the one who says yes, so each order takes half of a virtual item.
    added = [(a * q + b, b * q + a) for a, b in virtual_items(shared, scale)]
    cells = np.union1d(given, np.array(added, dtype=np.intp))
    per_case = sparse_tally(shared.case[one], cells.searchsorted(given), (shared.cases, len(cells)))
    virtual = np.equal.outer(added, cells).mean(axis=1) if added else None
    a, b = np.divmod(cells, q)
    margins = [sparse_tally(np.arange(len(cells)), side, (len(cells), q)) for side in (a, b)]
    apart = np.column_stack([a != b, abs(a - b), (a - b) ** 2]).astype(np.float64)

    def kappas(sums: Floats) -> Floats:
        shares = sums / sums.sum(axis=1, keepdims=True)
        return 1 - divide(shares @ apart, _apart_by_chance(*(shares @ m for m in margins)))

    reasons: list[Reason] = ["no_variation"] * 3
    found = estimates(per_case, kappas, reasons, shared.cases, seed, virtual, q)
    return Kappas(percent_agreement(ratings.pairable, seed), *found)


def _apart_by_chance(first: Floats, second: Floats) -> Floats:
    """From each rater's shares: how often two ratings differ, their gap, and its square."""
    places = np.arange(first.shape[1], dtype=np.float64)
    below, under = first.cumsum(axis=1), second.cumsum(axis=1)
    means = first @ places, second @ places
    spread = sum(
        (shares * (places - mean[:, None]) ** 2).sum(axis=1)
        for shares, mean in zip((first, second), means, strict=True)
    )
    return np.column_stack(
        [
            1 - (first * second).sum(axis=1),
            (below * (1 - under) + under * (1 - below)).sum(axis=1),
            spread + (means[0] - means[1]) ** 2,
        ]
    )
