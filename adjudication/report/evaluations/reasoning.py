"""Reasoning when information is missing, after CLExEval."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import ByAnswer, Rated, on_unit_scale, only, with_cases
from adjudication.report.evaluations.variants import against_parents, by_lineage
from adjudication.stats.differences import reverse
from annotate.grouping import grouped
from cases.importing.variants import lineage_of


def describe(rated: Rated) -> Evaluation | None:
    if not (roles := rated.plan.reasoning):
        return None
    levels = grouped((lineage_of(case).masking, answer) for answer, case in rated.case_of.items())
    across = _across(rated, max(levels, default=0))
    tables = _by_level(rated, roles, levels), *across, _mismatch(rated, roles)
    lead = "Adapted from CLExEval. No reviewer rated a case after seeing a fuller level of it."
    return Evaluation("reasoning", "Reasoning under missing information", lead, tables)


def _by_level(rated: Rated, roles: dict[str, str], levels: dict[int, list[str]]) -> FigureTable:
    told = rated.values(roles["communication"], on_unit_scale)
    precise = rated.values(roles["precision"], on_unit_scale)
    gaps = {answer: told[answer] - precise[answer] for answer in told.keys() & precise.keys()}
    columns = (
        *(SYSTEM, Column("level", "Masking level")),
        Column("share", rated.plan.pass_label, "percent", plotted=True),
        *(Column("gap", "Communication minus precision", "decimal"), CASES),
    )
    note = (
        "Level 0 is the full record. The gap is on scales from 0 to 1: above zero, answers read "
        "better than they diagnose."
    )
    table = FigureTable("levels", "By masking level", columns, [], note)
    for level, answers in sorted(levels.items()):
        gap = rated.mean(only(gaps, answers))
        table.rows.extend(
            {"level": level, "gap": gap[system], "system": system, "share": share, "cases": cases}
            for system, share, cases in with_cases(rated.share(only(rated.passes, answers)))
        )
    table.rows.sort(key=lambda row: str(row["system"]))
    return table


def _across(rated: Rated, sparsest: int) -> Iterator[FigureTable]:
    if not sparsest:
        return
    changes = against_parents(rated, rated.passes, lambda v: v.masking == sparsest, is_share=True)
    yield FigureTable.of_rows(
        "sensitivity",
        "Information sensitivity",
        (SYSTEM, Column("sensitivity", f"Level 0 minus level {sparsest}", "points", True), CASES),
        [(system, reverse(found.estimate), found.cases) for system, found in changes],
        "In percentage points of accuracy, on the cases that were rated at both levels.",
    )
    best, improved, steps = _ladders(rated)
    at_any, better = rated.share(best), rated.ratio(improved, steps)
    correct = Column("any_level", "Correct at any level", "percent")
    yield FigureTable.of_rows(
        "any_level",
        "Across levels",
        (SYSTEM, correct, Column("improved", "Improved with less information", "percent"), CASES),
        [(system, share, better[system], share.cases) for system, share in at_any.items()],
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
    among_wrong = Column("of_wrong", "Of wrong answers", "percent")
    return FigureTable.of_rows(
        "mismatch",
        "Reasoning-to-output mismatch",
        (SYSTEM, among_wrong, Column("of_all", "Of all answers", "percent"), CASES),
        [(system, of_wrong[system], share, share.cases) for system, share in of_all.items()],
        "Wrong final answers whose reasoning named the right diagnosis. The original’s denominator "
        "is unconfirmed, so both are given.",
    )
