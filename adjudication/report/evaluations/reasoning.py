"""Reasoning when information is missing, after CLExEval."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from adjudication.report.evaluations.figures import (
    CASES,
    SYSTEM,
    Cell,
    Column,
    Evaluation,
    FigureTable,
)
from adjudication.report.evaluations.passing import rows_by_system
from adjudication.report.evaluations.rated import ByAnswer, Rated, on_unit_scale, only
from adjudication.report.evaluations.variants import against_parents, by_lineage
from adjudication.stats.differences import reverse
from cases.importing.variants import lineage_of

_LEVEL = Column("level", "Masking level")


def describe(rated: Rated) -> Evaluation | None:
    if not (roles := rated.plan.reasoning):
        return None
    levels = defaultdict(list)
    for answer, case in rated.case_of.items():
        levels[lineage_of(case).masking].append(answer)
    told = rated.values(roles["communication"], on_unit_scale)
    precise = rated.values(roles["precision"], on_unit_scale)
    gaps = {answer: told[answer] - precise[answer] for answer in told.keys() & precise.keys()}
    rows: list[dict[str, Cell]] = []
    for level, answers in sorted(levels.items()):
        gap = rated.mean(only(gaps, answers))
        for row in rows_by_system(rated, only(rated.passes, answers)):
            rows.append({"level": level, "gap": gap[str(row["system"])], **row})
    accuracy = Column("share", rated.plan.pass_label, "percent", plotted=True)
    by_level = FigureTable(
        "levels",
        "By masking level",
        (
            SYSTEM,
            _LEVEL,
            accuracy,
            Column("gap", "Communication minus precision", "decimal"),
            CASES,
        ),
        sorted(rows, key=lambda row: str(row["system"])),
        "Level 0 is the full record. The gap is on scales from 0 to 1: above zero, answers read "
        "better than they diagnose.",
    )
    tables = (by_level, *_across(rated, max(levels, default=0)), _mismatch(rated, roles))
    lead = "Adapted from CLExEval. No reviewer rated a case after seeing a fuller level of it."
    return Evaluation("reasoning", "Reasoning under missing information", lead, tables)


def _across(rated: Rated, sparsest: int) -> Iterator[FigureTable]:
    if not sparsest:
        return
    changes = against_parents(
        rated, rated.passes, lambda lineage: lineage.masking == sparsest, is_share=True
    )
    lost: list[dict[str, Cell]] = [
        {"system": system, "sensitivity": reverse(found.estimate), "cases": found.cases}
        for system, found in changes
    ]
    yield FigureTable(
        "sensitivity",
        "Information sensitivity",
        (SYSTEM, Column("sensitivity", f"Level 0 minus level {sparsest}", "points", True), CASES),
        lost,
        "In percentage points of accuracy, on the cases that were rated at both levels.",
    )
    best, improved, steps = _ladders(rated)
    at_any, better = rated.share(best), rated.ratio(improved, steps)
    yield FigureTable(
        "any_level",
        "Across levels",
        (
            SYSTEM,
            Column("any_level", "Correct at any level", "percent"),
            Column("improved", "Improved with less information", "percent"),
            CASES,
        ),
        [
            {"system": name, "any_level": share, "improved": better[name], "cases": share.cases}
            for name, share in at_any.items()
        ],
        "These two measures are Annotate’s own. The second counts steps to the next level that go "
        "from wrong to right, among all such steps.",
    )


def _ladders(rated: Rated) -> tuple[ByAnswer, ByAnswer, ByAnswer]:
    """For one answer of each system, case and run: its best level, steps up, and steps."""
    ladders: dict[object, dict[int, str]] = defaultdict(dict)
    for (system, lineage), answers in by_lineage(rated, rated.passes).items():
        for answer in answers:
            run = rated.case_of[answer].removeprefix(lineage.label)
            ladders[system, lineage.root, lineage.variant, run][lineage.masking] = answer
    best, improved, steps = {}, {}, {}
    for ladder in ladders.values():
        passed = {level: rated.passes[answer] for level, answer in sorted(ladder.items())}
        adjacent = [passed[b] > passed[a] for a, b in pairwise(passed) if b == a + 1]
        one = ladder[min(ladder)]
        best[one], improved[one], steps[one] = max(passed.values()), sum(adjacent), len(adjacent)
    return best, improved, steps


def _mismatch(rated: Rated, roles: dict[str, str]) -> FigureTable:
    named = rated.decided(roles["names_diagnosis"])
    judged = only(rated.passes, named)
    wrong = {answer: 1 - passed for answer, passed in judged.items()}
    lost = {answer: wrong[answer] * named[answer] for answer in judged}
    of_wrong, of_all = rated.ratio(lost, wrong), rated.ratio(lost, dict.fromkeys(judged, 1))
    return FigureTable(
        "mismatch",
        "Reasoning-to-output mismatch",
        (
            SYSTEM,
            Column("of_wrong", "Of wrong answers", "percent"),
            Column("of_all", "Of all answers", "percent"),
            CASES,
        ),
        [
            {"system": name, "of_wrong": of_wrong[name], "of_all": share, "cases": share.cases}
            for name, share in of_all.items()
        ],
        "Wrong final answers whose reasoning named the right diagnosis. The original’s denominator "
        "is unconfirmed, so both are given.",
    )
