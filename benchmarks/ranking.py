"""Whether the ranking's intervals and winners mean what they say, and how long it takes.

python -m benchmarks.ranking coverage [--studies 1000]
python -m benchmarks.ranking time [--cases 200] [--systems 4] [--reviewers 8]
"""

import argparse
import resource
import time
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from adjudication.report import compute_report
from adjudication.report.ranking import ranked_votes
from adjudication.snapshot.tables import AnalysisPlan, CaseRow, Snapshot
from adjudication.stats.estimate import Floats
from adjudication.stats.votes import Votes
from tests.adjudication.report.studies import ACCURACY, HARM, OMISSION, PREFERENCE, Study

CASES = 200
NAMES = ["A", "B", "C", "D"]
CASE_EFFECT = 1.0  # the SD of a system's quality between cases, in log-odds
TIES = 0.15


def simulated_votes(quality: Floats, generator: np.random.Generator) -> Votes:
    """Two votes on every pair in every case. All of a case's votes share its qualities."""
    pairs = np.array(list(combinations(range(len(quality)), 2)))
    a, b = np.tile(np.vstack([pairs, pairs[:, ::-1]]), (CASES, 1)).T
    case = np.arange(CASES).repeat(2 * len(pairs))
    within = quality + generator.normal(0, CASE_EFFECT, (CASES, len(quality)))
    won = generator.random(len(a)) < expit(within[case, a] - within[case, b])
    points = np.where(generator.random(len(a)) < TIES, 0.5, won)
    return Votes(len(quality), case, np.zeros_like(case), a, b, points, np.ones(len(a), bool))


def true_strengths(quality: Floats) -> Floats:
    """What endless cases would give, by quadrature and Zermelo's iteration: no product code."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    leads = (quality[:, None] - quality)[:, :, None] + nodes * CASE_EFFECT * np.sqrt(2)
    wins = TIES / 2 + (1 - TIES) * expit(leads) @ (weights / weights.sum())
    worth = np.ones(len(quality))
    for _ in range(1000):
        worth = wins.sum(axis=1) / (1 / (worth[:, None] + worth)).sum(axis=1)
    return np.asarray(np.log(worth) - np.log(worth).mean())


def coverage(studies: int) -> None:
    generator = np.random.default_rng(2026)
    quality = np.array([0.9, 0.3, -0.3, -0.9])
    truth = dict(zip(NAMES, true_strengths(quality), strict=True))
    covered = winners = differences = 0
    for seed in range(studies):
        for row in ranked_votes(simulated_votes(quality, generator), NAMES, seed).systems:
            low, high = row.strength.ci or (np.nan, np.nan)
            covered += int(low <= truth[row.name] <= high)
        equal = ranked_votes(simulated_votes(0 * quality, generator), NAMES, seed)
        winners += equal.winner is not None
        differences += any(pair.significant for pair in equal.comparisons)
    # With two systems, any difference names a winner: the hardest case for that promise.
    of_two = sum(
        ranked_votes(simulated_votes(np.zeros(2), generator), NAMES[:2], seed).winner is not None
        for seed in range(studies)
    )
    print(f"{studies:,} studies of {CASES} cases for each line")
    print(f"95% intervals that cover the true strength: {covered / studies / len(NAMES):.1%}")
    print(f"Four equal systems: a winner in {winners / studies:.1%}", end=", ")
    print(f"any difference in {differences / studies:.1%}")
    print(f"Two equal systems: a winner in {of_two / studies:.1%}")


def simulated_snapshot(cases: int, systems: int, reviewers: int) -> Snapshot:
    """Up to six pairs a case, each reviewed twice, with every setting of the analysis in use."""
    generator = np.random.default_rng(1)
    study = Study(PREFERENCE, ACCURACY, OMISSION, HARM)
    pairs = list(combinations(range(systems), 2))
    for case in range(cases):
        quality = np.linspace(0.5, -0.5, systems) + generator.normal(size=systems)
        for pair in generator.choice(pairs, min(6, len(pairs)), replace=False):
            item = study.item(f"c{case}", *(f"System {number + 1}" for number in pair))
            for side, reviewer in enumerate(generator.choice(reviewers, 2, replace=False), 1):
                seen = (quality[pair] + generator.normal(0, 0.5, 2)).tolist()
                study.review(
                    item,
                    f"Reviewer {reviewer}",
                    left=f"answer_{side}",
                    preference="answer_1" if seen[0] > seen[1] else "answer_2",
                    accuracy=tuple(min(5, max(1, round(3.4 + x))) for x in seen),
                    omission=tuple("yes" if x < -0.8 else "no" for x in seen),
                    harm=tuple(min(4, max(0, round(-x - 0.5))) for x in seen),
                )
    snapshot = study.snapshot()
    fields = ({"specialty": f"Specialty {n % 5}", "sex": "FM"[n % 2]} for n in range(cases))
    weights = {"accuracy": 2.0, "omission": 1.0}
    return replace(
        snapshot,
        answers=tuple(replace(a, words=int(generator.integers(50, 400))) for a in snapshot.answers),
        cases=tuple(CaseRow(f"c{number}", values) for number, values in enumerate(fields)),
        analysis=AnalysisPlan(("specialty",), 0.05, {}, {"accuracy": 0.25}, weights),
    )


def timing(cases: int, systems: int, reviewers: int) -> None:
    snapshot = simulated_snapshot(cases, systems, reviewers)
    start = time.process_time()
    compute_report(snapshot)
    whole = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(snapshot.reviews):,} reviews of {systems} systems: {whole:.1f} s of CPU")
    print(f"Peak memory {peak:,.0f} MB, the snapshot included")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["coverage", "time"])
    for name, default in {"studies": 1000, "cases": CASES, "systems": 4, "reviewers": 8}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if options.measure == "coverage":
        coverage(options.studies)
    else:
        timing(options.cases, options.systems, options.reviewers)
