"""Coverage of the 95% intervals of shares, and of a judge's corrected share.

Run as `python -m benchmarks.shares [STUDIES]`.
"""

import sys
from collections.abc import Iterable

import numpy as np
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from adjudication.stats.estimate import Estimate
from adjudication.stats.judge import corrected_mean
from adjudication.stats.means import proportions

ANSWERS = 4  # a case. Half of the variance behind their outcomes is the case's.
SHARES = ((0.5, 200), (0.2, 200), (0.05, 200), (0.01, 200), (0.05, 60), (0.02, 30))
JUDGED, UNJUDGED = 80, 400  # cases with the experts' verdict, and with only the judge's
SENSITIVITY, SPECIFICITY = 0.6, 0.95


def covers(name: str, truth: float, estimates: Iterable[Estimate], *, rare: bool) -> bool:
    hits = [e.ci is not None and e.ci[0] <= truth <= e.ci[1] for e in estimates]
    print(f"{name}: covered in {np.mean(hits):.1%} of {len(hits):,}")
    return bool(0.93 <= np.mean(hits) <= (1 if rare else 0.97))


def share(truth: float, cases: int, studies: int) -> bool:
    chance, found = np.random.default_rng(1), []
    for seed in range(studies // 100):
        behind = chance.normal(size=(cases, 100, 1)) + chance.normal(size=(cases, 100, ANSWERS))
        events = (behind < norm.ppf(truth) * 2**0.5).sum(axis=2) * 1.0
        found += proportions(events, np.full_like(events, ANSWERS), seed)
    return covers(f"A share of {truth:.0%}, {cases} cases", truth, found, rare=truth <= 0.05)


def judge(truth: float, studies: int) -> bool:
    chance = np.random.default_rng(1)
    passes = chance.random((studies, JUDGED + UNJUDGED)) < truth
    said = (chance.random(passes.shape) < np.where(passes, SPECIFICITY, 1 - SENSITIVITY)) * 1.0
    found = (
        corrected_mean(expert[:JUDGED] * 1.0, its[:JUDGED], its[JUDGED:], sampled_at_random=True)
        for expert, its in zip(passes, said, strict=True)
    )
    return covers(f"A corrected pass rate of {truth:.0%}", truth, found, rare=truth >= 0.9)


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with threadpool_limits(1):
        met = [share(truth, cases, studies) for truth, cases in SHARES]
        met += [judge(truth, studies) for truth in (0.5, 0.7, 0.8, 0.85, 0.9, 0.97)]
    sys.exit(0 if all(met) else "A target was missed.")
