"""The figures of agreement that depend on who gave each rating, and a list of coefficients."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.coding import EITHER_ANSWER
from adjudication.report.agreement.overall import FEW_CASES, Agreement, items_and_cases
from adjudication.stats.agreement import measure_agreement
from adjudication.stats.cohen import Kappas, measure_kappas
from adjudication.stats.estimate import Estimate
from adjudication.stats.icc import is_complete, measure_icc
from adjudication.stats.means import shares
from adjudication.stats.ratings import Ratings, Scale, tally

MOST_CATEGORIES = 12
MOST_PAIRED_RATERS = 6
_MOST_RECOMPUTED_RATINGS = 1_000_000
_MOST_RESAMPLED_CELLS = 200_000


@dataclass(frozen=True)
class Cell:
    pairs: int
    heat: int  # from 0 to 4; 0 only for none


@dataclass(frozen=True)
class Confusion:
    """Responses given together, each pair once. None is a cell that another one covers."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Cell | None, ...]], ...]
    raters: tuple[str, ...]  # of the rows and of the columns, where there are just those two
    pairs: int


@dataclass(frozen=True)
class Rater:
    name: str
    items: int  # shared with another rater
    cases: int
    pairs: int  # of their rating and another's
    same: Estimate  # the share of those pairs that agree
    alpha_without: float | None  # None where it is undefined, or was not computed
    small: bool


@dataclass(frozen=True)
class RaterPair:
    raters: tuple[str, str]
    items: int
    cases: int
    kappas: Kappas
    small: bool


@dataclass(frozen=True)
class RaterAgreement:
    raters: tuple[Rater, ...]  # who share an item with someone
    pairs: tuple[RaterPair, ...]  # that share an item; none for numbers, or for too many raters
    too_many_for_pairs: bool
    cohen: Kappas | None  # where the same two rated every shared item
    icc: Estimate | None  # where everyone scored every item
    confusion: Confusion | None
    alpha_range: tuple[float, float] | None  # with each rater left out in turn


@dataclass(frozen=True)
class Figure:
    key: str
    name: str
    estimate: Estimate | None
    inapplicable: str  # the reason, if there is no estimate


def confusion(ratings: Ratings, scale: Scale, raters: tuple[str, ...]) -> Confusion | None:
    """`raters` names two fixed raters, or is empty."""
    q = len(scale.labels)
    if not ratings.fellows.any() or not 0 < q <= MOST_CATEGORIES:
        return None
    if scale.mirror:
        raters = ()
    counts: Counter[tuple[int, int]] = Counter()
    if raters:
        one, other = ratings.pairs
        table = tally(ratings.code[one], ratings.code[other], (q, q))
    else:
        given = tally(ratings.item, ratings.code, (ratings.items, q))
        both_orders = given.T @ given - np.diag(given.sum(axis=0))
        table = np.triu(both_orders) - np.diag(both_orders.diagonal() / 2)
    cell_of = {}
    for a, b in product(range(q), repeat=2):
        alike = [(a, b)] if raters else [(a, b), (b, a)]
        if scale.mirror:
            alike += [(scale.mirror[x], scale.mirror[y]) for x, y in alike]
        cell_of[a, b] = min(alike)
        counts[min(alike)] += int(table[a, b])

    def cases_in(cell: tuple[int, int]) -> Iterator[str]:
        one, other = ratings.pairs
        is_in = np.array([each == cell for each in cell_of.values()]).reshape(q, q)
        firsts = one[is_in[ratings.code[one], ratings.code[other]]]
        yield from ratings.labelled(np.bincount(firsts, minlength=len(ratings.value)))

    most = max(counts.values())
    cells = {
        key: Cell(Traced(n, cases_in(key)), int(np.ceil(4 * n / most))) for key, n in counts.items()
    }
    labels = tuple(_label(scale, code) for code in range(q))
    rows = ((labels[a], tuple(cells.get((a, b)) for b in range(q))) for a in range(q))
    return Confusion(labels, tuple(row for row in rows if any(row[1])), raters, counts.total())


def _label(scale: Scale, code: int) -> str:
    if not scale.mirror:
        return scale.labels[code]
    which = "One answer" if code < scale.mirror[code] else "The other answer"
    return scale.labels[code].replace(EITHER_ANSWER, which)


def describe_raters(
    ratings: Ratings, names: list[str], scale: Scale, scored: bool, seed: int, allowance: Allowance
) -> RaterAgreement:
    """`scored` says that the values are amounts, so that an ICC means something."""
    paired = ratings.pairable
    present = [int(rater) for rater in np.unique(paired.rater)]
    two = tuple(names[rater] for rater in present) if len(present) == 2 else ()
    too_many = len(present) > MOST_PAIRED_RATERS
    pairs: tuple[RaterPair, ...] = ()
    if scale.labels and not too_many:
        pairs = _pairs(paired, names, scale, seed, None if two else allowance)
    raters = _raters(paired, names, present, scale, seed, allowance)
    without = [rater.alpha_without for rater in raters]
    defined = [value for value in without if value is not None]
    return RaterAgreement(
        raters=raters,
        pairs=pairs,
        too_many_for_pairs=too_many and bool(scale.labels),
        cohen=pairs[0].kappas if two and pairs else None,
        icc=measure_icc(ratings, scale, seed) if scored and is_complete(ratings) else None,
        confusion=confusion(paired, scale, two),
        alpha_range=(min(defined), max(defined)) if defined and defined == without else None,
    )


def _raters(
    paired: Ratings,
    names: list[str],
    present: list[int],
    scale: Scale,
    seed: int,
    allowance: Allowance,
) -> tuple[Rater, ...]:
    if not present:
        return ()
    size = len(names)
    compared, agreed = (np.bincount(paired.rater, n, size) for n in (paired.fellows, paired.alike))
    same = [Estimate(float(a / max(n, 1))) for a, n in zip(agreed, compared, strict=True)]
    if paired.cases * size <= _MOST_RESAMPLED_CELLS and allowance.covers(paired.cases):
        at = paired.case, paired.rater, (paired.cases, size)
        same = list(shares(tally(*at, paired.alike), tally(*at, paired.fellows), seed))
    items = np.bincount(paired.rater)
    cases = np.bincount(np.unique(paired.case * size + paired.rater) % size)
    work = max(compared.sum() / 2, len(paired.value))
    recompute = 2 < len(present) <= _MOST_RECOMPUTED_RATINGS / work

    def cases_of(rater: int, *, each_pair: bool) -> Iterator[str]:
        own = paired.rater == rater
        yield from (
            paired.labelled(paired.fellows * own)
            if each_pair
            else paired.labelled_once(paired.case, own)
        )

    def alpha_without(rater: int) -> float | None:
        return measure_agreement(paired.where(paired.rater != rater), scale, None).alpha.value

    return tuple(
        Rater(
            name=names[rater],
            items=int(items[rater]),
            cases=Traced(cases[rater], cases_of(rater, each_pair=False)),
            pairs=Traced(compared[rater], cases_of(rater, each_pair=True)),
            same=same[rater],
            alpha_without=alpha_without(rater) if recompute else None,
            small=bool(cases[rater] < FEW_CASES),
        )
        for rater in present
    )


def _pairs(
    paired: Ratings, names: list[str], scale: Scale, seed: int, allowance: Allowance | None
) -> tuple[RaterPair, ...]:
    one, other = paired.pairs
    key = paired.rater[one] * len(names) + paired.rater[other]
    shared = {
        divmod(int(pair), len(names)): paired.where(
            np.concatenate([one[key == pair], other[key == pair]])
        )
        for pair in np.unique(key)
    }
    cases = sum(ratings.cases for ratings in shared.values())
    affordable = allowance is None or allowance.covers(cases, len(shared))
    return tuple(
        RaterPair(
            (names[a], names[b]),
            *items_and_cases(ratings),
            kappas=measure_kappas(ratings, scale, seed if affordable else None),
            small=ratings.cases < FEW_CASES,
        )
        for (a, b), ratings in shared.items()
    )


def other_coefficients(agreement: Agreement, among: RaterAgreement) -> list[Figure]:
    """All but alpha and percent agreement, each with the reason if it does not apply."""
    cohen, ordered = among.cohen, agreement.level != "nominal"
    linear, quadratic = (cohen.linear, cohen.quadratic) if cohen and ordered else (None, None)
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
        ("kappa_linear", "Cohen’s kappa, linear weights", linear, no_order or not_two),
        ("kappa_quadratic", "Cohen’s kappa, quadratic weights", quadratic, no_order or not_two),
        ("icc_2_1", "ICC(2,1)", among.icc, no_pairs or "not_fully_scored"),
    ]
    return [Figure(*row) for row in rows]
