"""Coverage of the 95% interval of the mean of Bang's indices, where guesses are made in line-ups.

Run as `python -m benchmarks.line_ups [STUDIES]`.

A reviewer recognises the source, with a chance that varies by case. Otherwise they do not know,
or they pick with a liking for some systems. The true mean is the chance of recognising.
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from adjudication.stats.blinding import Offered, measure_blinding
from adjudication.stats.estimate import Estimate
from benchmarks.shares import covers

SIZE, DONT_KNOW = 3, 0.2
# Systems, cases, guesses and the true mean.
STUDIES = (
    (3, 200, 30, 0.0),
    (3, 15, 60, 0.3),
    (4, 200, 60, 0.0),
    (4, 200, 60, 0.3),
    (4, 200, 300, 0.3),
    (4, 200, 30, 0.0),
    (4, 15, 60, 0.3),
    (8, 200, 100, 0.3),
)


def simulate(systems: int, cases: int, guesses: int, truth: float, seed: int) -> Estimate:
    chance = np.random.default_rng([seed, systems, cases, guesses])
    recognisable = chance.uniform(0, 2 * truth, cases)
    liking = np.linspace(1, 3, systems)
    drawn, rows = np.unique(chance.integers(cases, size=guesses), return_inverse=True)
    tables, offers = np.zeros((len(drawn), systems, systems + 1)), []
    for row in rows:
        offered = chance.permutation(systems)[:SIZE].tolist()
        source, guess = offered[0], None
        if chance.random() < recognisable[drawn[row]]:
            guess = source
        elif chance.random() > DONT_KNOW:
            guess = offered[(chance.gumbel(size=SIZE) + np.log(liking[offered])).argmax()]
        tables[row, source, systems if guess is None else guess] += 1
        offers.append(Offered(row, source, guess, offered))
    return measure_blinding(tables, seed, offers).bang_mean


def line_ups(systems: int, cases: int, guesses: int, truth: float, studies: int) -> bool:
    found = (simulate(systems, cases, guesses, truth, seed) for seed in range(studies))
    name = f"{systems} systems, {guesses} guesses among {cases} cases, a mean of {truth}"
    return covers(name, truth, found, rare=False)


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 4_000
    with threadpool_limits(1):
        met = [line_ups(*each, studies) for each in STUDIES]
    sys.exit(0 if all(met) else "A target was missed.")
