"""Time and memory of planning a large batch, and what reviewers in another study feel of it.

    python -m benchmarks.planning [--cases 5000] [--reviewers 200]

Five systems make ten pairs a case. A fresh process runs the real Celery task on a SQLite file, or
on DATABASE_URL, while one of its threads reviews in a second study without pause.
"""

import argparse
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable

import django
from joblib.externals.loky import get_reusable_executor

from benchmarks.installation import throwaway_installation
from cases.importing.people.rows import PersonRow
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow

_SYSTEMS = ("Aster", "Birch", "Cedar", "Dahlia", "Elder")
_SPECIALTIES = ("Cardiology", "Oncology", "Paediatrics", "Psychiatry")


def answer_file(cases: int) -> AnswerFile:
    return AnswerFile(
        tuple(
            CaseRow(f"c{n}", f"What helps {n}?", f"c{n}", {"specialty": _SPECIALTIES[n % 4]}, ())
            for n in range(cases)
        ),
        tuple(
            AnswerRow(f"c{n}", system, f"Rest for {n + days} days.")
            for n in range(cases)
            for days, system in enumerate(_SYSTEMS)
        ),
        _SYSTEMS,
        (),
    )


def prepare(cases: int, reviewers: int) -> None:
    """Two open studies. The large one's plan is ordered, and not yet made."""
    from reviews.batches.storing_plans import make_and_store
    from reviews.protocol.document import Protocol, ProtocolFile, load_protocol
    from reviews.setup.launch import Team, draft_study, launch

    people = [
        PersonRow(f"Reviewer {n}", specialties=(_SPECIALTIES[n % 4],), conflicts=_SYSTEMS[n:][:1])
        for n in range(reviewers)
    ]
    no_breaks = dict.fromkeys(["items_a_sitting", "items_a_day"], 100_000)
    for slug, size, team in [("small", 300, Team()), ("large", cases, Team(people=people))]:
        document = load_protocol("pairwise").protocol.model_dump()
        protocol = Protocol(**document | {"planning": {"batch_cases": size}, "breaks": no_breaks})
        study = launch(draft_study(answer_file(size), ProtocolFile(protocol), team, slug=slug))
        study.blinding_runs.update(finished_at=study.launched_at)  # No leak audit.
        if slug == "small":
            make_and_store(study.batches.get().plans.get().pk)
    get_reusable_executor(reuse=True).shutdown()


def timed_reviews(slug: str, more: Callable[[int], bool]) -> list[float]:
    """The seconds from submitting each review to having the next page."""
    from django.test import Client

    from cases.membership.links import issue_link
    from cases.models import Member
    from reviews.panel.profiles import consent_digest, give_consent
    from reviews.protocol.document import Protocol

    reviewer = Member.objects.filter(study__slug=slug, reviews=True).last()
    give_consent(reviewer, consent_digest(Protocol(**reviewer.study.protocol)))
    client, waits = Client(headers={"host": "localhost"}), []
    client.post(f"/sign-in/{issue_link(reviewer)}/")
    page = client.get(f"/studies/{slug}/next/", follow=True)
    while more(len(waits)):
        began = time.perf_counter()
        page = client.post(page.request["PATH_INFO"], {"pair-preference": "tie"}, follow=True)
        waits.append(time.perf_counter() - began)
        assert "Review saved" in page.text
    return waits


def measure() -> None:
    from annotate.jobs.embedded_worker import start_embedded_worker
    from annotate.jobs.nudging import nudge
    from reviews.batches.storing_plans import plans_to_make
    from reviews.models import Assignment

    plan, began = plans_to_make().get(), 0.0

    def while_planning(reviews: int) -> bool:
        nonlocal began
        if reviews == 3:  # By now the pages are warm.
            began = time.perf_counter()
            nudge("reviews.tasks.plan_batch", plan.pk)
        time.sleep(0.5)
        return plans_to_make().exists()

    start_embedded_worker()
    waits = timed_reviews("small", while_planning)[3:]
    seconds = time.perf_counter() - began
    get_reusable_executor(reuse=True).shutdown()  # A process's peak is known once it has ended.
    server, planner = (
        resource.getrusage(who).ru_maxrss / 1024
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    assignments = Assignment.objects.filter(item__plan=plan).count()
    size = f"{plan.items.count():,} items, {assignments:,} assignments"
    print(
        f"{size}: {seconds:.1f} s, {server:.0f} MB and {planner:.0f} MB in the planner's process."
    )
    for where, times in [
        ("in the other study meanwhile", waits),
        ("in the large study afterwards", timed_reviews("large", lambda reviews: reviews < 30)),
    ]:
        print(
            f"From a review to the next page, {where}: median {statistics.median(times):.2f} s, "
            f"longest {max(times):.2f} s, of {len(times)}."
        )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--cases", type=int, default=5_000)
    parser.add_argument("--reviewers", type=int, default=200)
    options = parser.parse_args()
    with throwaway_installation():
        # Processes of their own, so that the import's memory is not counted as the plan's.
        for step, arguments in [(prepare, (options.cases, options.reviewers)), (measure, ())]:
            fresh = multiprocessing.get_context("spawn")
            process = fresh.Process(target=run, args=(step, *arguments))
            process.start()
            process.join()


def run(step: Callable[..., None], *arguments: int) -> None:
    django.setup()
    step(*arguments)


if __name__ == "__main__":
    main()
