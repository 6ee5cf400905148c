"""Coverage of alpha's 95% interval, and the speed of its bootstrap.

Run as `python -m benchmarks.alpha [STUDIES]`. Times are processor seconds on one thread.
"""

import sys
from time import process_time

import krippendorff
import numpy as np
from scipy.stats import multivariate_normal
from threadpoolctl import threadpool_limits

from adjudication.stats.agreement import measure_agreement
from adjudication.stats.bootstrap import REPLICATES
from adjudication.stats.ratings import Indices, Ratings, Scale, tally

CASES, ANSWERS, PANEL = 200, 4, 8
# A rating is a normal variable cut into categories; these shares of its variance sum to 1.
CASE, ANSWER, NOISE = 0.5, 0.2, 0.3
DESIGNS = {
    "Five points, ordinal": (Scale(tuple("12345"), "ordinal"), [-1.4, -0.6, 0.2, 1.0]),
    "Three choices, nominal": (Scale(tuple("abc")), [-0.3, 0.3]),
    "A 5% flag": (Scale(("no", "yes"), flag=True), [1.645]),
    "A 2% flag": (Scale(("no", "yes"), flag=True), [2.054]),
    "Harm on 5%, ordinal": (Scale(tuple("01234"), "ordinal"), [1.645, 2.0, 2.4, 2.9]),
}


def simulate(cuts: list[float], chance: np.random.Generator) -> Ratings:
    """Two of the panel rate each answer."""
    item = np.repeat(np.arange(CASES * ANSWERS), 2)
    case = item // ANSWERS
    seen = (
        chance.normal(0, CASE**0.5, CASES)[case]
        + chance.normal(0, ANSWER**0.5, CASES * ANSWERS)[item]
        + chance.normal(0, NOISE**0.5, len(item))
    )
    return Ratings(case, item, np.arange(len(item)) % PANEL, np.digitize(seen, cuts) * 1.0)


def true_alpha(scale: Scale, cuts: list[float]) -> float:
    """From the model's own probabilities, and not from the code under test."""
    edges, shared = [-9, *cuts, 9], CASE + ANSWER
    both = multivariate_normal(cov=[[1, shared], [shared, 1]], seed=1)
    joint = np.diff(np.diff([[both.cdf([x, y]) for x in edges] for y in edges], axis=0), axis=1)
    margin = joint.sum(axis=0)
    ranks = margin.cumsum() - margin / 2
    apart = (ranks[:, None] - ranks) ** 2 if scale.ordered else 1 - np.eye(len(margin))
    return float(1 - (joint * apart).sum() / (margin @ apart @ margin))


def coverage(studies: int) -> bool:
    met = True
    for name, (scale, cuts) in DESIGNS.items():
        chance, truth, covered = np.random.default_rng(1), true_alpha(scale, cuts), 0
        for seed in range(studies):
            interval = measure_agreement(simulate(cuts, chance), scale, seed).alpha.ci
            covered += interval is not None and interval[0] <= truth <= interval[1]
        print(f"{name}: alpha {truth:.3f}, covered in {covered / studies:.1%} of {studies:,}")
        met &= 0.93 <= covered / studies <= (1 if cuts[0] > 1 else 0.97)  # Rare ones may be wide.
    return met


def speed() -> bool:
    scale, cuts = DESIGNS["Five points, ordinal"]
    ratings = simulate(cuts, np.random.default_rng(1))
    start = process_time()
    for _ in range(20):
        ours = measure_agreement(ratings.where(ratings.item >= 0), scale, 1).alpha.ci
    own = (process_time() - start) / 20
    print(f"Our bootstrap, with the other coefficients: {own:.4f} s, interval {np.round(ours, 3)}")

    grid = np.full((PANEL, ratings.items), np.nan)
    grid[ratings.rater, ratings.item] = ratings.value
    counts = tally(ratings.item, ratings.code, (ratings.items, 5)).astype(int)
    inputs = {
        "ratings": lambda items: {"reliability_data": grid[:, items]},
        "counts": lambda items: {"value_counts": counts[items]},
    }
    ratios = {}
    for name, given in inputs.items():
        chance, start = np.random.default_rng(1), process_time()
        alphas = [
            krippendorff.alpha(**given(_drawn(chance)), level_of_measurement="ordinal")
            for _ in range(REPLICATES)
        ]
        seconds, interval = process_time() - start, np.percentile(alphas, [2.5, 97.5]).round(3)
        ratios[name] = seconds / own
        print(f"A loop over {name}: {seconds:.2f} s, {ratios[name]:.0f} times, interval {interval}")
    return min(ratios.values()) >= 50


def _drawn(chance: np.random.Generator) -> Indices:
    return (chance.integers(CASES, size=CASES)[:, None] * ANSWERS + np.arange(ANSWERS)).ravel()


if __name__ == "__main__":
    with threadpool_limits(1):
        results = [speed(), coverage(int(sys.argv[1]) if sys.argv[1:] else 1000)]
    sys.exit(0 if all(results) else "A target was missed.")
