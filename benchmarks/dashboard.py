"""How long a coordinator's pages take in a large open study.

    python -m benchmarks.dashboard [--cases 8334]

8,334 cases are 50,004 items with 100,008 reviews. Each time is the median of three requests.
"""

import argparse
import time
from statistics import median

from benchmarks.installation import throwaway_installation
from benchmarks.report import prepare

_PAGES = (
    "",
    "items/",
    "items/?page=900",
    "items/?status=waiting",
    "items/?search=helps 4711",
    "items/?search=Reviewer 117&status=settled",
    "panel/?search=17",
)


def measure(cases: int) -> None:
    from django.test import Client

    from cases.membership.links import issue_link
    from cases.models import Study

    Study.objects.update(state=Study.State.OPEN)
    study, client = Study.objects.get(slug=f"s{cases}"), Client(SERVER_NAME="localhost")
    client.post(f"/sign-in/{issue_link(study.members.get(coordinates=True))}/")
    for page in _PAGES:
        times = []
        for _ in range(3):
            start = time.process_time()
            assert client.get(f"/studies/{study.slug}/{page}").status_code == 200
            times.append(time.process_time() - start)
        print(f"{median(times):6.2f} s of CPU  {page or 'the dashboard'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=8334)
    cases = parser.parse_args().cases
    with throwaway_installation():
        prepare(cases, "combined")
        measure(cases)
