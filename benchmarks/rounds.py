"""How often a round accepts a worse version, and how long its steps take.

    python -m benchmarks.rounds [--cases 200 10000]

Two thirds of the answers have not changed. All reviews are simulated.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import Generator

from benchmarks.installation import throwaway_installation
from benchmarks.studies import SYSTEMS, insert_reviews, planned_study
from reviews.design.deciding import Array, has_met_its_aim
from reviews.design.simulation import Source, simulate
from reviews.design.terms import Design

MARGIN, CHANGED = 0.25, 1 / 3


def panel(kindness: float, loss: float = 0, share: float = 1) -> Source:
    """Ratings from 1 to 5. That share of the changed answers is worse by `loss`."""

    def qualities(chance: Generator, studies: int, groups: int) -> Array:
        case = chance.normal(3.4, 0.6, (studies, groups, 1, 1))
        own = case + chance.normal(0, 0.4, (studies, groups, 1, 2))
        own[..., 0] -= loss * (chance.random(own.shape[:-1]) < share)
        return own

    def judged(chance: Generator, true: Array) -> Array:
        seen = true[..., None] + kindness + chance.normal(0, 0.5, (*true.shape, 2))
        return np.clip(np.round(seen), 1, 5)

    return Source(qualities, judged, votes=False)


def worse_by_the_margin(kindness: float, share: float) -> Source:
    """Over all cases, as this panel sees it."""
    from scipy.optimize import bisect

    def beyond(loss: float) -> float:
        source, chance = panel(kindness, loss, share), np.random.default_rng(0)
        means = source.judged(chance, source.qualities(chance, 1, 30_000)).mean(axis=(0, 1, 2, 4))
        return float(CHANGED * (means[1] - means[0]) - MARGIN)

    return panel(kindness, bisect(beyond, 0, 8, xtol=0.002), share)


def accepted(source: Source, cases: int, rounds: int = 20_000) -> float:
    design = Design("non-inferior", 2, cases, margin=MARGIN, span=4, changed=CHANGED)
    return float(has_met_its_aim(design, simulate(design, source, rounds, seed=7).standing).mean())


def error_rates() -> None:
    sizes = (100, 150, 300, 600)
    sources = {"An equal version": panel(0)} | {
        f"Worse, in {share:.0%} of the changes; panel {kindness:+}": worse_by_the_margin(
            kindness, share
        )
        for share in (1, 0.7, 0.45)
        for kindness in (-0.7, 0, 0.7)
    }
    print(f"{'Accepted, with at most so many cases':46}", *(f"{size:6}" for size in sizes))
    for name, source in sources.items():
        print(f"{name:46}", *(f"{accepted(source, size):6.1%}" for size in sizes))


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{time.perf_counter() - start:7.2f} s  {what}")


def steps(cases: int) -> None:
    from adjudication.looks.making import look_and_go_on
    from adjudication.rounds.accepting import ruling_on
    from adjudication.rounds.beginning import begin_round
    from cases.blinding.runs import newest_run, normalise_answers
    from cases.material.answer_file import AnswerFile, AnswerRow
    from cases.models import Record, Study
    from cases.records import make_record
    from reviews.batches.storing_plans import make_and_store, plans_to_make
    from reviews.models import Assignment, Item, RunningDesign
    from reviews.setup.additions import add_answers
    from reviews.setup.checklist import checklist_of
    from reviews.setup.launch import launch

    def review(study: Study) -> None:
        to_do = Assignment.objects.filter(reviewer__study=study).to_do()
        ids = list(to_do.values_list("pk", flat=True))
        waiting = Item.objects.filter(case__study=study, verdicts=None)
        insert_reviews(study, Assignment.objects.filter(pk__range=(min(ids), max(ids))), waiting)

    def unblinded(study: Study) -> Study:
        make_record(study, None, Record.Kind.LOCK, {})
        study.change(state=Study.State.UNBLINDED)
        return study

    review(earlier := planned_study(cases, "rubric", 20, {}))
    with timed("next-round"):
        study = begin_round(unblinded(earlier), None, SYSTEMS[0], terms={"margin": 0.3})
    said = {n: f"{'Rest' if n % 3 else 'Sleep'} for {n + 1} days." for n in range(cases)}
    answers = tuple(AnswerRow(f"c{n}", "Next", text) for n, text in said.items())
    add_answers(study, None, AnswerFile((), answers, ("Next",), ()))
    normalise_answers(newest_run(study), lambda done, total: None)
    with timed("the checklist, with its forecast"):
        checklist_of(study)
    with timed("launch"):
        study = launch(study)
    for plan in plans_to_make():
        make_and_store(plan.pk)
    look_and_go_on(study.pk)
    while not RunningDesign.objects.get(study=study).stopped:
        review(study)
        with timed("a look"):
            look_and_go_on(study.pk)
    with timed("accept"):
        ruling_on(unblinded(study), None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="*", default=[200, 10_000])
    sizes = parser.parse_args().cases
    with throwaway_installation():
        for size in sizes:
            steps(size)
    error_rates()
