"""The review cycle, over HTTP against the real server. Any error stops the run.

    python -m benchmarks.cycle [floor] [aim] [growth] [chain] [panel]

The first three need SQLite. `panel` is embedded, with an import and a report running; or, given
DATABASE_URL of an empty database, REDIS_URL and ANNOTATE_SECRET_KEY, the production set-up.
`chain` runs on either database.
What is compared takes turns, so that a busy moment of the machine falls on both alike.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from operator import add
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cycle.chores import Coordinator
from benchmarks.cycle.clients import Reviewer, Run, all_at_once, one_at_a_time
from benchmarks.cycle.servers import Installation

_TURNS = 6
_PACE = 30  # seconds an item, which is brisk


def _in_turns(measure: Callable[[list[Reviewer]], Run], **panels: list[Reviewer]) -> list[Run]:
    """The first turn warms up, and is left out."""
    turns = [[measure(panel) for panel in panels.values()] for _ in range(1 + _TURNS)]
    runs = [reduce(add, each) for each in zip(*turns[1:], strict=True)]
    for name, run in zip(panels, runs, strict=True):
        print(f"  {name:9}{run}")
    return runs


def _judge(what: str, figure: float, target: str, *, met: bool) -> None:
    print(f"  {what}: {figure:.2f}. The target, {target}, is {'met' if met else 'MISSED'}.")


def floor(folder: Path, *options: str) -> None:
    ours, bare = Installation(folder / "ours"), Installation(folder / "floor")
    ours.prepare(20, 10_000, 0, *options)
    shutil.copytree(ours.folder, bare.folder, dirs_exist_ok=True)
    with ours.serving() as panel, bare.serving_the_floor(20) as bare_panel:
        print("One reviewer at a time")
        real, least = _in_turns(partial(one_at_a_time, cycles=100), ours=panel, floor=bare_panel)
        ratio = real.mean / least.mean
        _judge("Times the floor", ratio, "at most 2.5", met=ratio <= 2.5)
        print("Twenty reviewers with no pauses")
        real, least = _in_turns(partial(all_at_once, seconds=3), ours=panel, floor=bare_panel)
        ratio = real.rate / least.rate
        _judge("Share of the floor's rate", ratio, "at least 0.8", met=ratio >= 0.8)
        print("One reviewer at a time, without JavaScript")
        for reviewer in panel:
            reviewer.scripted = False
        _in_turns(partial(one_at_a_time, cycles=50), ours=panel, floor=bare_panel)


def aim(folder: Path) -> None:
    floor(folder, "--aim")


def growth(folder: Path) -> None:
    """Both studies have 200 reviewers, and the same work to come."""
    small, large = Installation(folder / "small"), Installation(folder / "large")
    small.prepare(200, 1_500, 0)
    large.prepare(200, 1_500, 49_500)
    with small.serving() as few, large.serving() as many:
        early, late = _in_turns(_the_next_hundred, small=few, large=many)
    ratio = late.mean / early.mean
    _judge("At 100,000 reviews, times that at 1,000", ratio, "at most 1.2", met=ratio <= 1.2)


def _the_next_hundred(panel: list[Reviewer]) -> Run:
    panel[:] = panel[100:] + panel[:100]
    return one_at_a_time(panel, 100)


def chain(folder: Path) -> None:
    """Two servers on one database, each with half of the panel."""
    site, without = Installation(folder / "site"), ("python", "-m", "benchmarks.cycle.unchained")
    site.prepare(20, 3_000, 0)
    with site.serving() as one, site.serving(program=without) as other:
        measure = partial(one_at_a_time, cycles=80)
        chained, plain = _in_turns(measure, chained=one[:10], plain=other[10:])
    ratio = chained.mean / plain.mean
    _judge("Times the cycle without the chain", ratio, "at most 1.1", met=ratio <= 1.1)


def panel(folder: Path) -> None:
    site = Installation(folder / "site")
    site.prepare(200, 5_000, 48_334)
    print(f"200 reviewers, each with an item every {_PACE} s")
    if "REDIS_URL" in os.environ:
        _in_production(site, Installation(folder / "floor", embedded=True))
        return
    with site.serving() as reviewers:
        print(f"  {(run := _during_chores(site, reviewers))}")
    _judge("p95 in ms", run.percentile(95), "under 300", met=run.percentile(95) < 300)


def _in_production(site: Installation, bare: Installation) -> None:
    """The floor, on SQLite and for one reviewer, tells how fast the machine is between turns."""
    bare.prepare(20, 3_000, 0)
    with (
        site.serving("--processes", "2") as reviewers,
        site.running("annotate", "worker"),
        site.running("annotate", "beat"),
        bare.serving_the_floor(20) as bare_panel,
    ):
        one_at_a_time(bare_panel, 40)
        turns = [
            (one_at_a_time(bare_panel, 200), all_at_once(reviewers, _PACE, _PACE)) for _ in range(4)
        ]
    least, real = (reduce(add, each) for each in zip(*turns, strict=True))
    print(f"  ours     {real}\n  floor    {least}")
    ratio = real.percentile(95) / least.mean
    _judge("The p95, times the floor's cycle", ratio, "under 10", met=ratio < 10)


def _during_chores(site: Installation, reviewers: list[Reviewer]) -> Run:
    """Only cycles that begin while a chore is under way are counted."""
    slug = site.slug()
    token = site.run("annotate", "token", "--study", slug, "--scopes", "manage,key")
    coordinator = Coordinator(reviewers[0].connection.port, token.strip())
    with ThreadPoolExecutor(2) as pool:
        start = time.monotonic()
        chores = [
            pool.submit(coordinator.import_answers),
            pool.submit(coordinator.build_report, slug),
        ]
        run = all_at_once(reviewers, 600, _PACE, lambda: all(chore.done() for chore in chores))
        for chore in chores:
            chore.result()
    print(f"The import and the report were done within {time.monotonic() - start:.0f} s")
    return run


if __name__ == "__main__":
    known: list[Callable[[Path], None]] = [floor, aim, growth, chain, panel]
    scenarios = {scenario.__name__: scenario for scenario in known}
    for name in sys.argv[1:] or scenarios:
        with TemporaryDirectory() as temporary:
            scenarios[name](Path(temporary))
