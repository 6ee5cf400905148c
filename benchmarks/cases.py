"""Time and queries of the pages of cases, and the time to gather them.

    python -m benchmarks.cases [--cases 34 8334] [--form combined]

Four systems make six pairs a case, so 34 cases are 204 items and 8,334 are 50,004. Each answer has
250 words, drawn from 20,000 by Zipf's law. Pages go through Django's whole stack, without a server.
"""

import argparse
import time
from itertools import accumulate
from random import Random
from statistics import median

from benchmarks.installation import throwaway_installation
from benchmarks.studies import SYSTEMS, insert_reviews, planned_study

_PAGES = (
    "",
    "?page=999999",
    f"?system={SYSTEMS[3]}&outcome=lost&subgroup=site:+Site+1&sort=disagreement",
    "?search=helps",
    "?search=nowhere",
    "1/",
    "faults/",
)


def measure(cases: int, form: str) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from cases.membership.links import issue_link
    from cases.models import Study
    from frontend.reporting.reports import build_casebook
    from reviews.models import Assignment, Item

    chance = Random(1)
    words = [
        "".join(chance.choices("abcdefghijklm", k=chance.randint(3, 9))) for _ in range(20_000)
    ]
    weights = [*accumulate(1 / rank for rank in range(1, len(words) + 1))]
    study = planned_study(
        cases,
        form,
        min(200, max(12, cases // 40)),
        {},
        lambda case: {"site": f"Site {case % 5}"},
        lambda answer: " ".join(chance.choices(words, cum_weights=weights, k=250)),
    )
    items = Item.objects.filter(plan__batch__study=study)
    insert_reviews(study, Assignment.objects.filter(reviewer__study=study), items)
    Study.objects.filter(pk=study.pk).update(state=Study.State.UNBLINDED)
    study.refresh_from_db()
    start = time.perf_counter()
    build_casebook(study)
    print(f"  {items.count():,} items, gathered in {time.perf_counter() - start:.1f} s")

    client = Client(HTTP_HOST="localhost")
    client.post(f"/sign-in/{issue_link(study.members.filter(coordinates=True)[0])}/")
    for page in _PAGES:
        times = []
        for _ in range(11):
            with CaptureQueriesContext(connection) as queries:
                start = time.perf_counter()
                reply = client.get(f"/studies/{study.slug}/cases/{page}")
                times.append(1000 * (time.perf_counter() - start))
            assert (reply.status_code, b"notice error" in reply.content) == (200, False), page
        print(f"  {median(times):4.0f} ms, {len(queries)} queries: cases/{page}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[34, 8334])
    parser.add_argument("--form", default="combined")
    options = parser.parse_args()
    with throwaway_installation():
        for cases in options.cases:
            measure(cases, options.form)


if __name__ == "__main__":
    main()
