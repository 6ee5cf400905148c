"""CPU time and peak memory of the report and of the exports.

    python -m benchmarks.report [--cases 200 8334] [--form pairwise] [--formats csv xlsx] [--traced]

Four systems make six pairs a case, and each pair has two reviews: 8,334 cases are 100,008 reviews.
The real planner plans the study, and random reviews with planted strengths are then inserted in
bulk. Each measurement is a fresh process on a SQLite file, or on DATABASE_URL.
`--traced` gives the peak of each export's own objects, without the database's cache.
"""

import argparse
import json
import multiprocessing
import re
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

import django

from benchmarks.installation import throwaway_installation
from cases.importing import AnswerFile, AnswerRow, CaseRow

_SYSTEMS = ("Aster", "Birch", "Cedar", "Dahlia")
_ANALYSIS = {
    "subgroups": ["site"],
    "harm_tolerance": 0.05,
    "margins": {"quality": 0.25},
    "weights": {"quality": 1},
}


def prepare(cases: int, form: str, with_analysis: bool = False) -> None:
    from joblib.externals.loky import get_reusable_executor

    from cases.models import Study
    from reviews.batches.planning import make_and_store
    from reviews.launch import Team, draft_study, launch
    from reviews.protocol import Protocol, ProtocolFile, load_protocol

    def fields(case: int) -> dict[str, str]:
        return {"site": f"Site {case % 5}", "sex": "FM"[case % 2]} if with_analysis else {}

    file = AnswerFile(
        tuple(CaseRow(f"c{n}", f"What helps {n}?", f"c{n}", fields(n), ()) for n in range(cases)),
        tuple(
            AnswerRow(f"c{n}", system, f"Rest for {n + days} days.")
            for n in range(cases)
            for days, system in enumerate(_SYSTEMS, 1)
        ),
        _SYSTEMS,
        (),
    )
    planning = {"batch_cases": cases, "repeat_share": 0}
    sections = {"planning": planning, "analysis": _ANALYSIS if with_analysis else {}}
    protocol = Protocol(**load_protocol(form).protocol.model_dump() | sections)
    team = Team(min(200, max(12, cases // 40)))
    draft = draft_study(file, ProtocolFile(protocol), team, slug=f"s{cases}", seed="1")
    _blind(draft)
    study = launch(draft)
    make_and_store(study.batches.get().plans.get().pk)
    get_reusable_executor(reuse=True).shutdown()
    _review(study)
    Study.objects.filter(pk=study.pk).update(state=Study.State.UNBLINDED)


def _blind(study: Any) -> None:
    """A report reads only the lengths of the answers, so normalising them would be wasted."""
    from django.db import transaction
    from django.db.models import OuterRef, Subquery

    from cases.blinding.runs import newest_run
    from cases.bulk import insert
    from cases.models import Answer, BlindedText

    answers, chance = Answer.objects.filter(case__study=study), Random(1)
    names = "answer parts words words_removed removals holds edited normaliser_version"
    rows = [
        (pk, "[]", chance.randint(50, 400), 0, "[]", "[]", False, 1)
        for pk in answers.values_list("pk", flat=True)
    ]
    with transaction.atomic():
        insert(BlindedText, names.split(), rows)
        text = Subquery(BlindedText.objects.filter(answer=OuterRef("pk")).values("pk"))
        answers.update(state="ready", latest=text, released=text, blinded_in=newest_run(study))


def _review(study: Any) -> None:
    """Through the product's own functions, 100,000 reviews would take far too long."""
    from django.db import transaction
    from django.utils import timezone

    from adjudication.models import Verdict
    from cases import key
    from cases.bulk import insert
    from reviews.models import Assignment, Item, Rating, Review

    chance, form, now = Random(1), study.forms.get(), timezone.now()
    assignments = Assignment.objects.filter(reviewer__study=study)
    quality = {
        row.answer: chance.gauss(row.system / 3, 1) for row in key.provenance(study.cases.all())
    }
    questions = [
        rated
        for asked in form.definition.questions
        for rated in asked.as_rated()
        if rated.choices and not asked.when
    ]

    def opinion(one: int, two: int | None) -> list[tuple[str, str, str]]:
        seen = [quality[answer] + chance.gauss(0, 0.7) for answer in (one, two) if answer]
        given = []
        for question in questions:
            if question.type == "preference":
                given.append((question.name, "pair", f"answer_{1 + (seen[1] > seen[0])}"))
                continue
            values = [option.value for option in question.choices]
            for number, level in enumerate(seen, 1):
                place = -level - 1 if question.type == "harm" else level + len(values) / 2
                value = values[min(len(values) - 1, max(0, int(place)))]
                given.append((question.name, f"answer_{number}", value))
        return [(name, target, json.dumps(value)) for name, target, value in given]

    with transaction.atomic():
        assignments.update(state="submitted", form=form, submitted_at=now, seconds=60)
        items = Item.objects.filter(plan__batch__study=study)
        items.update(form=form)
        insert(Review, ["assignment"], list(assignments.values_list("pk")))
        reviews = Review.objects.filter(assignment__in=assignments).values_list(
            "pk", "assignment__item__answer_1", "assignment__item__answer_2"
        )
        ratings = [(pk, *rating) for pk, *answers in reviews for rating in opinion(*answers)]
        insert(Rating, ["review", "question", "target", "value"], ratings)
        verdicts = [
            (pk, *rating, "majority")
            for pk, *answers in items.values_list("pk", "answer_1", "answer_2")
            for rating in opinion(*answers)
        ]
        insert(Verdict, ["item", "question", "target", "value", "method"], verdicts)
    print(f"{study.cases.count():,} cases, {len(reviews):,} reviews, {len(ratings):,} ratings")


def measure(cases: int, what: str) -> None:
    from django.conf import settings

    from cases.models import Study
    from frontend.downloads import DOWNLOADS
    from frontend.reports import build_and_keep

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
    from frontend.downloads import DOWNLOADS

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
