"""Which responses are given together."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np

from adjudication.report.agreement.coding import EITHER_ANSWER
from adjudication.stats.ratings import Ratings, Scale, tally

MOST_CATEGORIES = 12


@dataclass(frozen=True)
class Cell:
    pairs: int
    heat: int  # from 0 to 4; 0 only for none


@dataclass(frozen=True)
class Confusion:
    """Each pair of ratings of an item is counted once. None is a cell that another one covers."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Cell | None, ...]], ...]
    raters: tuple[str, ...]  # of the rows and of the columns, where there are just those two
    pairs: int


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
    for a, b in product(range(q), repeat=2):
        alike = [(a, b)] if raters else [(a, b), (b, a)]
        if scale.mirror:
            alike += [(scale.mirror[x], scale.mirror[y]) for x, y in alike]
        counts[min(alike)] += int(table[a, b])
    most = max(counts.values())
    cells = {key: Cell(n, int(np.ceil(4 * n / most))) for key, n in counts.items()}
    labels = tuple(_label(scale, code) for code in range(q))
    rows = ((labels[a], tuple(cells.get((a, b)) for b in range(q))) for a in range(q))
    return Confusion(labels, tuple(row for row in rows if any(row[1])), raters, counts.total())


def _label(scale: Scale, code: int) -> str:
    if not scale.mirror:
        return scale.labels[code]
    which = "One answer" if code < scale.mirror[code] else "The other answer"
    return scale.labels[code].replace(EITHER_ANSWER, which)
