"""Bradley-Terry with further terms: logit p = θa − θb + Σ coefficient × term."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adjudication.stats import bootstrap, bradley_terry
from adjudication.stats.differences import Difference
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, Reason, undefined
from adjudication.stats.ratings import Indices
from adjudication.stats.score_test import levelled, newton_step
from adjudication.stats.votes import Votes

# Above this many distinct votes, refitting every replicate would take minutes and change little.
MOST_ROWS_REFITTED = 6000
_MAXIMUM_STEPS = 60
# Of the last step. Newton's method leaves an error of about its square.
_TOLERANCE = 1e-6
_REPLICATE_TOLERANCE = 0.02
_LEAST_INFORMATION = 1e-7


@dataclass(frozen=True)
class AdjustedFit:
    strengths: dict[int, Estimate]  # of the systems that have votes; empty if there is no fit
    differences: dict[tuple[int, int], Difference]
    terms: dict[str, Estimate]
    dropped: tuple[str, ...] = ()  # terms that cannot be told apart from the rest
    regularised: bool = False
    one_step: bool = False  # replicates took one Newton step from the full fit


def fit_adjusted(
    votes: Votes, terms: Mapping[str, Floats], seed: int, most_rows: int = MOST_ROWS_REFITTED
) -> AdjustedFit:
    """Where terms are collinear, the earlier one is kept."""
    if not votes.cases:
        return _no_fit(terms, "empty_denominator")
    model = _Model(votes, terms)
    if not bradley_terry.is_connected(model.compared[None].astype(np.float64))[0]:
        return _no_fit(terms, "not_compared")
    dropped = tuple(name for name in terms if name not in model.terms)
    everything = np.ones((1, votes.cases))
    wins = model.wins(everything)
    ties = model.virtual_ties(bradley_terry.is_separated(wins))
    fitted = model.fit(everything, ties, np.zeros((1, model.size)), _TOLERANCE)[0]
    if np.isnan(fitted).any():
        return _no_fit(terms, "not_converged", dropped)

    one_step = len(model.rows) > most_rows
    drawn = fitted[None]
    if votes.cases >= bootstrap.MINIMUM_CASES:
        drawn = _replicates(model, fitted, model.influence(fitted, ties), seed, one_step)
    present = [int(system) for system in model.present]
    strengths, differences = bradley_terry.describe_strengths(
        fitted,
        drawn,
        partial(model.scores, fitted),
        took_part=model.systems_by_case(votes.case, np.ones_like(votes.sided)),
        untied=model.systems_by_case(votes.case, votes.points != 0.5),
    )
    # Between two systems of which one always won, no vote can show what else sways it.
    above = np.array([bradley_terry.reachable(wins[0] > 0, start) for start in range(len(present))])
    contested = (above & above.T)[*model.sides]

    def term(name: str, column: int) -> Estimate:
        value, counts = fitted[column] / model.scale[column], terms[name] != 0
        cases, telling = (len(np.unique(votes.case[at])) for at in (counts, counts & contested))
        if telling < bootstrap.MINIMUM_CASES <= cases:
            return Estimate(float(value), ci_reason="rare_event")
        return bootstrap.percentile_estimate(value, drawn[:, column] / model.scale[column], cases)

    return AdjustedFit(
        strengths=dict(zip(present, strengths, strict=True)),
        differences={(present[i], present[j]): found for (i, j), found in differences.items()},
        terms={name: term(name, i) for i, name in enumerate(model.terms, len(present))},
        dropped=dropped,
        regularised=bool(bradley_terry.is_separated(wins)[0]),
        one_step=one_step,
    )


def _replicates(
    model: "_Model", fitted: Floats, influence: Floats, seed: int, one_step: bool
) -> Floats:
    each = partial(bootstrap.draws, bootstrap.REPLICATES, len(influence), seed)
    separated = np.concatenate([bradley_terry.is_separated(model.wins(draw)) for draw in each()])
    if one_step:
        # One step cannot follow a strength that has no finite estimate.
        moved = fitted + bootstrap.resample(influence, lambda sums: sums, seed)
        return np.where(separated[:, None], np.nan, moved)
    virtual, found = bradley_terry.virtual_wins(model.votes_a_case(), seed), []
    for draw in each():
        start = fitted + np.clip(draw @ influence, -1, 1)
        ties = virtual(len(draw)) if separated.any() else model.virtual_ties(separated[:1])
        found.append(refitted := model.fit(draw, ties, start, _REPLICATE_TOLERANCE))
        if separated.any():
            refitted[~bradley_terry.is_connected(model.wins(draw))] = np.nan
    return np.concatenate(found)


def _no_fit(
    terms: Mapping[str, Floats], reason: Reason, dropped: tuple[str, ...] = ()
) -> AdjustedFit:
    missing = {name: undefined(reason) for name in terms if name not in dropped}
    return AdjustedFit({}, {}, missing, dropped)


class _Model:
    """A logistic regression whose rows are the distinct votes, then a virtual one a pair."""

    # Sparse tables, whose products the type stubs cannot tell from dense ones.
    counts: Any  # rows × cases
    points: Any  # rows × cases
    cells: Any  # the win matrix's cells × cases
    design: Any  # rows × coefficients
    products: Any  # pairs of coefficients × rows

    def __init__(self, votes: Votes, terms: Mapping[str, Floats]) -> None:
        from scipy.sparse import csr_array

        self.present, sides = np.unique(np.append(votes.a, votes.b), return_inverse=True)
        systems = len(self.present)
        self.sides = sides.reshape(2, -1)
        self.rows, row = _distinct(np.column_stack([*self.sides, *terms.values()]))
        self.untied = np.bincount(row, votes.points != 0.5)
        a, b = self.rows[:, :2].T.astype(np.intp)
        self.compared = np.zeros((systems, systems), dtype=np.bool_)
        self.compared[a, b] = self.compared[b, a] = True
        self.counts = csr_array((np.ones(len(row)), (row, votes.case)))
        self.points = csr_array((votes.points, (row, votes.case)))
        cell_a, cell_b = a[row] * systems + b[row], b[row] * systems + a[row]
        self.cells = csr_array(
            (
                np.append(votes.points, 1 - votes.points),
                (np.append(cell_a, cell_b), np.tile(votes.case, 2)),
            ),
            shape=(systems**2, votes.cases),
        )

        # On a common scale, one tolerance and one limit on steps suit every term.
        scale = np.maximum(np.abs(self.rows[:, 2:]).max(axis=0), NEGLIGIBLE)
        scaled = self.rows[:, 2:] / scale
        kept = _independent(np.eye(systems)[a] - np.eye(systems)[b], scaled)
        self.terms = [name for index, name in enumerate(terms) if index in kept]
        self.scale = np.append(np.ones(systems), scale[kept])
        self.size = size = len(self.scale)

        self.pairs = tied_a, tied_b = np.nonzero(np.triu(self.compared))
        total = len(a) + len(tied_a)
        columns = np.column_stack(
            [np.append(a, tied_a), np.append(b, tied_b)]
            + [np.full(total, column) for column in range(systems, size)]
        )
        values = np.column_stack(
            [np.ones(total), -np.ones(total), np.pad(scaled[:, kept], ((0, len(tied_a)), (0, 0)))]
        )
        width, each = columns.shape[1], np.arange(total)
        self.design = csr_array((values.ravel(), (each.repeat(width), columns.ravel())))
        self.products = csr_array(
            (
                (values[:, :, None] * values[:, None, :]).ravel(),
                ((columns[:, :, None] * size + columns[:, None, :]).ravel(), each.repeat(width**2)),
            ),
            shape=(size**2, total),
        )
        # Adding a constant makes the information invertible and keeps the strengths' sum at zero.
        self.anchor = np.pad(np.ones((systems, systems)), (0, size - systems))

    def wins(self, multiplicities: Floats) -> Floats:
        """Each replicate's win matrix."""
        return np.asarray((self.cells @ multiplicities.T).T.reshape(-1, *self.compared.shape))

    def virtual_ties(self, separated: NDArray[np.bool_]) -> Floats:
        return separated[:, None, None] * (self.compared / 2)

    def votes_a_case(self) -> Floats:
        systems = len(self.compared)
        votes = self.cells + self.cells[np.arange(systems**2).reshape(systems, -1).T.ravel()]
        mean = votes.sum(axis=1) / np.maximum((votes > 0).sum(axis=1), 1)
        return np.asarray(mean.reshape(systems, systems))

    def systems_by_case(self, case: Indices, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Cases × systems: whether it is in one of the chosen votes."""
        found = np.zeros((self.counts.shape[1], len(self.present)), dtype=np.bool_)
        found[case[chosen], self.sides[:, chosen]] = True
        return found

    def fit(
        self,
        multiplicities: Floats,
        virtual: Floats,
        start: Floats,
        tolerance: float,
        level: Floats | None = None,
    ) -> Floats:
        """Replicates × coefficients; NaN where a replicate has no finite, unique maximum."""
        counts, points = self._weighted(multiplicities, virtual, len(start))
        result = np.full(start.shape, np.nan)
        active = np.arange(len(start))
        current = start.copy()
        for _ in range(_MAXIMUM_STEPS):
            p = self._chances(current)
            expected = counts * p
            information = self._information(expected * (1 - p))
            gradient = (self.design.T @ (points - expected)).T
            solvable = information + NEGLIGIBLE * np.eye(self.size)
            step = newton_step(solvable, gradient, None if level is None else level[active])
            size = np.abs(step).max(axis=1)
            current += step / np.maximum(size / 2, 1)[:, None]
            if (done := size < tolerance).any():
                # Steps also vanish where the likelihood is flat, which is no estimate.
                firm = np.linalg.eigvalsh(information[done])[:, 0] > _LEAST_INFORMATION
                result[active[done][firm]] = current[done][firm]
                active, current = active[~done], current[~done]
                counts, points = counts[:, ~done], points[:, ~done]
                if not len(active):
                    break
        return result

    def influence(self, fitted: Floats, virtual: Floats) -> Floats:
        """Cases × coefficients: how far one more copy of a case moves the fit, to first order."""
        counts, _ = self._weighted(np.ones((1, self.counts.shape[1])), virtual, 1)
        p = self._chances(fitted[None])
        real = len(self.rows)
        residuals = self.points - self.counts.multiply(p[:real])
        scores = (residuals.T @ self.design[:real]).toarray()
        information = self._information(counts * p * (1 - p))[0]
        return np.asarray(np.linalg.solve(information, (scores - scores.mean(axis=0)).T).T)

    def scores(self, fitted: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
        """For the score test, in which the terms are refitted too."""
        everything, real = np.ones((1, self.counts.shape[1])), len(self.rows)
        ties = self.virtual_ties(
            bradley_terry.separated_when_level(self.wins(everything), contrasts)
        )
        level = np.pad(contrasts, ((0, 0), (0, len(self.terms))))
        p = self._chances(self.fit(everything, ties, levelled(fitted, level), _TOLERANCE, level))
        variances = self._weighted(everything, 0 * ties, len(level))[0] * p * (1 - p)
        information = self._information(variances) + NEGLIGIBLE * np.eye(self.size)
        lead, p = self.design[:real] @ newton_step(information, level).T, p[:real]
        by_case = self.points.T @ lead - self.counts.T @ (p * lead)
        return by_case, self.untied @ (p * (1 - p) * lead**2)

    def _weighted(
        self, multiplicities: Floats, virtual: Floats, fits: int
    ) -> tuple[Floats, Floats]:
        """Rows × fits: the votes, and the points won. Either argument may hold one for all."""
        a, b = self.pairs
        won, lost = virtual[:, a, b].T, virtual[:, b, a].T

        def stacked(*parts: Floats) -> Floats:
            return np.vstack([np.broadcast_to(part, (len(part), fits)) for part in parts])

        return (
            stacked(self.counts @ multiplicities.T, won + lost),
            stacked(self.points @ multiplicities.T, won),
        )

    def _chances(self, coefficients: Floats) -> Floats:
        # In place, as this is where the time goes.
        p: Floats = self.design @ (coefficients.T / 2)
        np.tanh(p, out=p)
        p += 1
        p /= 2
        return p

    def _information(self, variances: Floats) -> Floats:
        sums = (self.products @ variances).T.reshape(-1, self.size, self.size)
        return np.asarray(sums + self.anchor)


def _distinct(rows: Floats) -> tuple[Floats, Indices]:
    """The distinct rows in order, and each row's place among them: `np.unique`, but quicker."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    place = np.empty_like(order)
    place[order] = np.cumsum(is_new) - 1
    return ordered[is_new], place


def _independent(systems: Floats, terms: Floats) -> list[int]:
    """The terms that say something that the systems and the earlier terms do not."""
    kept: list[int] = []
    for index, term in enumerate(terms.T):
        others = np.column_stack([systems, terms[:, kept]])
        explained = others @ np.linalg.lstsq(others, term, rcond=1e-10)[0]
        if np.abs(term - explained).max() > 1e-6:
            kept.append(index)
    return kept
