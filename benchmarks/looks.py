"""How long a preview and a look take, and how long a look keeps reviewers from the study's lock.

    python -m benchmarks.looks [--cases 25000]

25,000 cases are 50,000 items, each with two simulated reviews.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks.installation import throwaway_installation
from benchmarks.studies import insert_reviews, planned_study


def previews() -> None:
    from reviews.design.sizing import Wishes, size_study

    votes = Wishes("best", 4, 200, True, True, span=1, sd=0.85, difference=0.3, minutes=3)
    for name, wishes in {
        "4 systems, 200 cases, votes": votes,
        "4 systems, 200 cases, a scale": replace(votes, pairwise=False, votes=False, span=4),
        "8 systems, 200 cases, a ranking": replace(votes, aim="ranking", systems=8),
        "20 systems, 10,000 cases": replace(votes, systems=20, cases_on_hand=10_000),
    }.items():
        start = time.perf_counter()
        size_study(wishes)
        print(f"{time.perf_counter() - start:6.2f} s  the preview for {name}")


def looks(cases: int) -> None:
    from django.db import connection

    from adjudication.looks.making import look_and_go_on
    from cases.studies.changes import changing
    from reviews.models import Assignment, Item, RunningDesign

    study = planned_study(cases, "pairwise", 200, {"design": {"aim": "best", "max_cases": cases}})
    running = RunningDesign.objects.get()
    running.terms["floor_cases"] = cases  # Nothing stops before it, so every look is made.
    running.save()

    def as_the_worker() -> None:
        look_and_go_on(study.pk)
        connection.close()

    with ThreadPoolExecutor(1) as worker:
        worker.submit(as_the_worker).result()
        while not RunningDesign.objects.get().stopped:
            batch = Item.objects.filter(plan__batch=study.batches.last())
            insert_reviews(study, Assignment.objects.filter(item__in=batch), batch)
            items, waits, start = Item.objects.count(), [], time.perf_counter()
            looking = worker.submit(as_the_worker)
            while not looking.done():
                asked = time.perf_counter()
                with changing(study.pk):
                    waits.append(time.perf_counter() - asked)
                time.sleep(0.02)
            looking.result()
            took = time.perf_counter() - start
            print(
                f"{took:6.1f} s  a look at {items:,} items, and releasing what follows. The "
                f"longest wait for the lock was {max(waits):.2f} s ({max(waits) / took:.1%})"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=25_000)
    cases = parser.parse_args().cases
    with throwaway_installation():
        previews()
        looks(cases)
