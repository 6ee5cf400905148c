"""Whether the ranking's intervals and winners mean what they say, and how long it takes.

python -m benchmarks.ranking coverage|winners [--studies 1000]
python -m benchmarks.ranking time [--cases 200] [--systems 4] [--reviewers 8]
"""

import argparse
import resource
import sys
import time
from dataclasses import replace
from itertools import combinations, product
from unittest.mock import patch

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from adjudication.report import compute_report
from adjudication.report.details.ranking import ranked_votes
from adjudication.snapshot.tables import AnalysisPlan, CaseRow, Snapshot
from adjudication.stats.estimate import Floats
from adjudication.stats.votes import Votes
from tests.adjudication.report.studies import ACCURACY, HARM, OMISSION, PREFERENCE, Study

CASES = 200
NAMES = list("ABCDEF")
CASE_EFFECT = 1.0  # the SD of a system's quality between cases, in log-odds
TIES = 0.15
# Qualities, cases, and the share of ties. Near a sweep, an interval may cover more than 97%.
DESIGNS = {
    "Four systems": ([0.9, 0.3, -0.3, -0.9], CASES, TIES),
    "Two systems, near a sweep": ([2.5, -2.5], 60, 0),
    "Three systems, one near a sweep": ([3.6, -1.6, -2.0], 30, 0),
}


def simulated_votes(
    quality: Floats, generator: np.random.Generator, cases: int = CASES, ties: float = TIES
) -> Votes:
    """Two votes on every pair in every case. All of a case's votes share its qualities."""
    pairs = np.array(list(combinations(range(len(quality)), 2)))
    a, b = np.tile(np.vstack([pairs, pairs[:, ::-1]]), (cases, 1)).T
    case = np.arange(cases).repeat(2 * len(pairs))
    within = quality + generator.normal(0, CASE_EFFECT, (cases, len(quality)))
    won = generator.random(len(a)) < expit(within[case, a] - within[case, b])
    points = np.where(generator.random(len(a)) < ties, 0.5, won)
    return Votes(len(quality), case, np.zeros_like(case), a, b, points, np.ones(len(a), bool))


def true_strengths(quality: Floats, ties: float) -> Floats:
    """What endless cases would give, by quadrature and Zermelo's iteration: no product code."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    leads = (quality[:, None] - quality)[:, :, None] + nodes * CASE_EFFECT * np.sqrt(2)
    wins = ties / 2 + (1 - ties) * expit(leads) @ (weights / weights.sum())
    worth = np.ones(len(quality))
    for _ in range(20_000):
        worth = wins.sum(axis=1) / (1 / (worth[:, None] + worth)).sum(axis=1)
    return np.asarray(np.log(worth) - np.log(worth).mean())


def coverage(studies: int) -> bool:
    met = True
    for name, (qualities, cases, ties) in DESIGNS.items():
        generator, quality = np.random.default_rng(2026), np.array(qualities)
        names = NAMES[: len(quality)]
        truth = dict(zip(names, true_strengths(quality, ties), strict=True))
        covered, sweeps = dict.fromkeys(names, 0), 0
        for seed in range(studies):
            results = ranked_votes(simulated_votes(quality, generator, cases, ties), names, seed)
            sweeps += results.regularised
            for row in results.systems:
                low, high = row.strength.ci or (np.nan, np.nan)
                covered[row.name] += int(low <= truth[row.name] <= high)
        least, most = min(covered.values()) / studies, max(covered.values()) / studies
        print(
            f"{name}, {cases} cases: each strength is covered in {least:.1%} to {most:.1%}", end=""
        )
        print(f" of {studies:,} studies, of which {sweeps / studies:.0%} were separated")
        met &= least >= 0.93 and (most <= 0.97 or "sweep" in name)
    return met


# The tests use no replicate, so a few will do.
@patch("adjudication.stats.bootstrap.REPLICATES", 100)
@patch("adjudication.stats.means.REPLICATES", 100)
def false_winners(studies: int) -> bool:
    met = True
    for systems, cases in product((2, 4, 6), (30, CASES)):
        generator, winners, differences = np.random.default_rng(2026), 0, 0
        for _ in range(studies):
            votes = simulated_votes(np.zeros(systems), generator, cases)
            equal = ranked_votes(votes, NAMES[:systems], 1)
            winners += equal.winner is not None
            differences += any(pair.significant for pair in equal.comparisons)
        print(
            f"{systems} equal systems, {cases} cases: a winner in {winners / studies:.1%}", end=""
        )
        print(f" of {studies:,} studies, and any difference in {differences / studies:.1%}")
        met &= differences / studies <= 0.055
    return met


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
    parser.add_argument("measure", choices=["coverage", "winners", "time"])
    for name, default in {"studies": 1000, "cases": CASES, "systems": 4, "reviewers": 8}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    if options.measure == "time":
        timing(options.cases, options.systems, options.reviewers)
    else:
        with threadpool_limits(1):
            met = (coverage if options.measure == "coverage" else false_winners)(options.studies)
        sys.exit(0 if met else "A target was missed.")
