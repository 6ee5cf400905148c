"""What each prepared query saves on the requests that reviewers make most.

    python -m benchmarks.prepared

One is worth keeping if such a request runs it, and would take a fiftieth longer without it.
"""

import gc
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

from annotate.db.prepared import Prepared
from benchmarks.cycle.study import prepare
from benchmarks.installation import throwaway_installation

_TIMES = 60


def _seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _savings(request: Callable[[], object]) -> dict[Any, float]:
    """By query, as a share of the request. Each is also run as Django would, and both are timed."""
    saved: dict[Any, float] = defaultdict(float)
    run = Prepared._run

    def both(query: Any, shape: Any, args: Any) -> Any:
        found = run(query, shape, args)
        saved[query] += _seconds(lambda: list(shape(query(*args))))
        saved[query] -= _seconds(run, query, shape, args)
        return found

    request()
    total = sum(_seconds(request) for _ in range(_TIMES))
    with patch.object(Prepared, "_run", both):
        for _ in range(_TIMES):
            request()
    return {query: seconds / total for query, seconds in saved.items()}


def _requests() -> Iterator[tuple[str, Callable[[], object]]]:
    from django.test import Client

    from annotate.accounts.tokens import create_token
    from cases.membership.links import issue_link
    from cases.models import Study
    from reviews.models import Assignment

    study, client = Study.objects.get(), Client(SERVER_NAME="localhost")
    reviewer, next_page = study.members.filter(reviews=True)[0], f"/studies/{study.slug}/next/"
    client.post(f"/sign-in/{issue_link(reviewer)}/")
    token = client.get(next_page)["Location"].split("/")[2]

    def review() -> None:
        nonlocal token
        entered = {"pair-preference": "a", "showing": token}
        client.post(f"/review/{token}/draft/", entered)
        page = client.post(f"/review/{token}/", entered).text
        token = page.partition('data-draft="/review/')[2].partition("/")[0]

    yield "reviewing", review
    yield "coming back", lambda: client.get(next_page)
    yield "the start page", lambda: client.get("/")
    reviewer.refresh_from_db()
    secret = create_token(reviewer.user, "Speed", ["read"], 1, signed_in_freshly=True)
    yield "the API", lambda: client.get("/api/v1/studies", HTTP_AUTHORIZATION=f"Bearer {secret}")

    check = {"question": "Why?", "answers": ["Rest.", "Walk."], "expected": {"preference": "tie"}}
    study.protocol["training"] |= {"exercises": [check | {"use": "check"}], "check_share": 0.0001}
    study.save()
    study.cases.update(group="one")
    study.cases.filter(pk=study.cases.latest("pk").pk).update(masking=1)
    Assignment.objects.filter(item__case__masking=1, state="waiting").delete()
    yield "reviewing with checks and masking", review

    Assignment.objects.filter(state="waiting").delete()
    Assignment.objects.filter(state="open").update(state="withdrawn")
    study.protocol["guess"]["when"] = "never"  # With one group, each look would seek a line-up.
    study.save()
    yield "waiting for work", lambda: client.get(next_page)


if __name__ == "__main__":
    with throwaway_installation():
        prepare(6, 3_000, 0)
        found = {name: _savings(request) for name, request in _requests()}
        lines = []
        for query in (each for each in gc.get_objects() if type(each) is Prepared):
            share, where = max((saved.get(query, 0), name) for name, saved in found.items())
            named = f"{query._build.__module__}.{query._build.__name__}"
            lines.append((share, f"{named}, {where if share else 'not run'}"))
        for share, line in sorted(lines, reverse=True):
            print(f"{share:5.0%}  {line}")
