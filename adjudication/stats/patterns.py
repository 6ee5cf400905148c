"""Coefficients of agreement, from how many items have each pattern of ratings.

A pattern is an item's responses, whoever gave them. Most studies have few, so a replicate is
quick. None has more than it has items, so nothing here grows with raters² or categories².
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from adjudication.stats.estimate import Floats, divide
from adjudication.stats.ratings import Indices, Ratings, Scale, places, sparse_tally

_DISTANCES_AT_ONCE = 1_000_000


class Patterns:
    def __init__(
        self, ratings: Ratings, scale: Scale, virtual: Sequence[tuple[int, ...]] = ()
    ) -> None:
        """`virtual` are the responses of items that only replicates have."""
        codes = ratings.code[np.lexsort([ratings.code, ratings.item])].tolist()
        ends = [0, *np.cumsum(np.bincount(ratings.item)).tolist()]
        of_item = [tuple(codes[start:end]) for start, end in pairwise(ends)]
        number = places([*of_item, *virtual])
        pattern = np.fromiter(map(number.__getitem__, of_item), np.intp, len(of_item))
        self.by_case = sparse_tally(ratings.case_of_item, pattern, (ratings.cases, len(number)))
        self.virtual: Floats | None = None
        if virtual:
            self.virtual = np.equal.outer([number[v] for v in virtual], range(len(number))) * 1.0

        # One item of each pattern stands for all.
        size = np.array([*map(len, number)])
        item = np.arange(len(number)).repeat(size)
        self._each = each = Ratings(item, item, item, np.fromiter(chain(*number), np.float64))
        self._level, q = scale.level, len(scale.labels)
        self._size, self._others = size, np.maximum(size - 1, 1)
        self._pairable = (size >= 2) * 1.0
        self._counts = sparse_tally(item, each.code, (len(number), q), np.sign(each.fellows))
        self._shares = sparse_tally(item, each.code, (len(number), q), 1 / (each.fellows + 1))
        self._unlike = np.bincount(item, each.fellows - each.alike)
        self._points = np.array(scale.points or range(q), dtype=np.float64)
        if self._level == "ratio":
            self._ratio_gaps = self._within_items()

        # Identity, linear and quadratic weights, over the declared points, used or not.
        width, (gaps, squares) = max(q - 1, 1), each.gaps()
        lost = np.column_stack([self._unlike, 2 * gaps / width, 2 * squares / width**2])
        self._agreeing = self._pairable[:, None] - lost / (size * self._others)[:, None]
        lost_in_all = np.array([1, (q + 1) / 3 / width, q * (q + 1) / 6 / width**2])
        self._chance_of_spread = q / width - lost_in_all if q > 1 else np.full(3, np.nan)

    def coefficients(self, items: Floats) -> Floats:
        """For each row of counts of patterns: alpha, AC1, the two AC2 and Fleiss' kappa."""
        alphas = self._alphas(items)
        observed = divide(items @ self._agreeing, (items @ self._pairable)[:, None])
        shares = items @ self._shares
        alike = (shares**2).sum(axis=1) / shares.sum(axis=1) ** 2
        chance = (1 - alike)[:, None] * self._chance_of_spread
        # Variation on items rated once must not make a kappa of 1.
        fleiss = np.where(np.isnan(alphas), np.nan, divide(observed[:, 0] - alike, 1 - alike))
        return np.column_stack([alphas, divide(observed - chance, 1 - chance), fleiss])

    def _alphas(self, items: Floats) -> Floats:
        totals = items @ self._counts
        n = totals.sum(axis=1)
        if self._level == "nominal":
            observed = items @ (self._unlike / self._others)
            expected = n**2 - (totals**2).sum(axis=1)
        elif self._level == "ratio":
            observed = items @ (self._ratio_gaps / self._others)
            expected = self._between_all(totals)
        else:
            # Ordinal alpha is interval alpha on midranks, and each replicate has its own.
            ranks = totals.cumsum(axis=1) - totals / 2
            points = (self._points - self._points[0]) / (np.ptp(self._points) or 1)
            x = ranks if self._level == "ordinal" else points[None]
            x = x - divide((totals * x).sum(axis=1), n)[:, None]
            within = self._size * (x**2 @ self._counts.T) - (x @ self._counts.T) ** 2
            observed = (items * within) @ (1 / self._others)
            expected = n * (totals * x**2).sum(axis=1)
        varies = (totals > 0).sum(axis=1) > 1
        expected = np.where(varies & (expected > 0), expected, np.nan)
        return np.asarray(1 - (n - 1) * observed / expected)

    def _within_items(self) -> Floats:
        """For each pattern, the ratio distances of every two of its ratings, in both orders."""
        item, code = self._each.item, self._each.code
        sums = np.zeros(len(self._size))
        later = np.arange(len(item))
        for gap in range(1, self._size.max()):
            later = later[later >= gap]
            later = later[item[later - gap] == item[later]]
            np.add.at(sums, item[later], 2 * self._ratio_distances(code[later - gap], code[later]))
        return sums

    def _between_all(self, totals: Floats) -> Floats:
        every = np.arange(totals.shape[1])
        expected = np.zeros(len(totals))
        for some in np.array_split(every, len(every) ** 2 // _DISTANCES_AT_ONCE + 1):
            distances = self._ratio_distances(every[:, None], some)
            expected += ((totals @ distances) * totals[:, some]).sum(axis=1)
        return expected

    def _ratio_distances(self, one: Indices, other: Indices) -> Floats:
        a, b = self._points[one], self._points[other]
        return ((a - b) / np.where(a == b, 1, a + b)) ** 2
