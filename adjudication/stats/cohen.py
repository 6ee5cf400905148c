"""Cohen's kappa, for two fixed raters on the items that they share."""

from dataclasses import dataclass

import numpy as np

from adjudication.stats.agreement import weights
from adjudication.stats.estimate import Estimate, Floats, divide, undefined
from adjudication.stats.ratings import Ratings, Scale, tally
from adjudication.stats.summed import estimates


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
    q = len(scale.labels)
    credit = weights(q)
    one, other = shared.pairs
    case, a, b = shared.case[one], shared.code[one], shared.code[other]
    margins = [tally(case, codes, (shared.cases, q)) for codes in (a, b)]
    per_case = np.hstack([shared.by_case(case, *credit[:, a, b]), *margins])

    def kappas(sums: Floats) -> Floats:
        shares = sums / sums[:, 3 : 3 + q].sum(axis=1, keepdims=True)
        observed, first, second = shares[:, :3], shares[:, 3 : 3 + q], shares[:, 3 + q :]
        chance = ((first @ credit) * second).sum(axis=2).T
        return np.column_stack([observed[:, 0], divide(observed - chance, 1 - chance)])

    return Kappas(*estimates(per_case, kappas, ["no_variation"] * 4, shared.cases, seed))
