"""CPU time and peak memory of the report and of the exports.

    python -m benchmarks.report [--cases 200 8334] [--form pairwise] [--formats csv xlsx] [--traced]

Four systems make six pairs a case, and each pair has two reviews: 8,334 cases are 100,008 reviews.
The real planner plans the study, and random reviews with planted strengths are then inserted in
bulk. Each measurement is a fresh process on a SQLite file, or on DATABASE_URL.
`--traced` gives the peak of each export's own objects, without the database's cache.
"""

import argparse
import multiprocessing
import re
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import django

from benchmarks.installation import throwaway_installation
from benchmarks.studies import insert_reviews, planned_study

_ANALYSIS = {
    "subgroups": ["site"],
    "harm_tolerance": 0.05,
    "margins": {"quality": 0.25},
    "weights": {"quality": 1},
}


def prepare(cases: int, form: str, with_analysis: bool = False) -> None:
    from cases.models import Study
    from reviews.models import Assignment, Item

    def fields(case: int) -> dict[str, str]:
        return {"site": f"Site {case % 5}", "sex": "FM"[case % 2]} if with_analysis else {}

    sections = {"analysis": _ANALYSIS if with_analysis else {}}
    study = planned_study(cases, form, min(200, max(12, cases // 40)), sections, fields)
    items = Item.objects.filter(plan__batch__study=study)
    insert_reviews(study, Assignment.objects.filter(reviewer__study=study), items)
    Study.objects.filter(pk=study.pk).update(state=Study.State.UNBLINDED)


def measure(cases: int, what: str) -> None:
    from django.conf import settings

    from cases.models import Study
    from frontend.reporting.downloads import DOWNLOADS
    from frontend.reporting.reports import build_and_keep

    study, start, before = Study.objects.get(slug=f"s{cases}"), time.process_time(), _peak()
    if what == "report":
        build_and_keep(study)
    else:
        DOWNLOADS[what].write(study, None, settings.DATA_FOLDER / "export")
    seconds = time.process_time() - start
    print(f"  {what:7}{seconds:6.1f} s of CPU, peak {_peak()} MB ({before} MB at the start)")


def trace(cases: int, what: str) -> None:
    """A run of its own, since tracing makes it several times slower."""
    from django.conf import settings

    import adjudication.exports.workbook  # noqa: F401  Its code is no part of the measure.
    from cases.models import Study
    from frontend.reporting.downloads import DOWNLOADS

    study = Study.objects.get(slug=f"s{cases}")
    tracemalloc.start()
    DOWNLOADS[what].write(study, None, settings.DATA_FOLDER / "export")
    print(f"  {what:7}{tracemalloc.get_traced_memory()[1] / 2**20:6.1f} MB traced at the peak")


def _peak() -> int:
    """Not `ru_maxrss`, which a process inherits from its parent."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def _afresh(function: Callable[..., None], *arguments: object) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), django.setup) as process:
        process.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[200, 8334])
    parser.add_argument("--form", default="pairwise")
    parser.add_argument("--formats", nargs="*", default=["csv", "xlsx", "pdf", "docx"])
    parser.add_argument("--traced", action="store_true")
    parser.add_argument("--analysis", action="store_true", help="for the combined form")
    options = parser.parse_args()
    with throwaway_installation():
        for cases in options.cases:
            _afresh(prepare, cases, options.form, options.analysis)
            _afresh(measure, cases, "report")
            for what in options.formats:
                _afresh(trace if options.traced else measure, cases, what)


if __name__ == "__main__":
    main()
