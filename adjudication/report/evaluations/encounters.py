"""How the encounters went that the study ran itself."""

from collections.abc import Callable, Iterator
from statistics import median

from adjudication.report.evaluations.figures import SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated, only
from adjudication.report.evaluations.tasks import task_tables
from adjudication.snapshot.tables import History
from annotate.grouping import grouped
from cases.material.answer_file import Conduct

_Count = Callable[[Conduct], int]
_HOW = (
    "Where a case has a patient’s story, a model played the patient from that alone. Results are "
    "the record’s own text, unless they are marked simulated."
)
_SLIPS = {
    "malformed": "Malformed calls",
    "unknown_tool": "Unknown tools",
    "loop": "Repeats",
    "vague": "Vague orders",
}


def describe(rated: Rated) -> Evaluation | None:
    rows = ((row.answer, row.origin.encounter) for row in rated.snapshot.origins)
    if not (conduct := {answer: each for answer, each in rows if each}):
        return None
    by_system = dict(sorted(grouped((rated.system_of[a], a) for a in conduct).items()))

    def counts(count: _Count) -> list[int]:
        each = ([a for a in own for _ in range(count(conduct[a]))] for own in by_system.values())
        return [*map(rated.count, each)]

    def column(name: str, heading: str, count: _Count) -> dict[Column, list[int]]:
        return {Column(name, heading, "count"): counts(count)}

    turns = [median(conduct[answer].turns for answer in own) for own in by_system.values()]
    course = FigureTable.of_columns(
        "turns",
        "Turns and limits",
        {
            SYSTEM: by_system,
            **column("encounters", "Encounters", lambda _: 1),
            Column("turns", "Median turns", "decimal"): turns,
            **column("at_turn_limit", "Out of turns", lambda each: each.limit == "turns"),
            **column("at_budget", "Out of budget", lambda each: each.limit == "budget"),
        },
        "At a limit, the diagnosis was asked for.",
    )
    slips = FigureTable.of_columns(
        "slips",
        "Turns that were wasted",
        {SYSTEM: by_system}
        | {Column(slip, heading, "count"): counts(_of(slip)) for slip, heading in _SLIPS.items()},
        "Reviewers saw only the repeats and the vague orders, since no person makes the others.",
    )
    told = {rated.case_of[answer] for answer, each in conduct.items() if each.told_by_patient}
    clean = [answer for answer, case in rated.case_of.items() if case not in told]
    without = rated.share(only(rated.passes, clean))
    apart = {
        Column("without", f"{rated.plan.pass_label}, without those cases", "percent"): [
            without[system] for system in by_system
        ]
    }
    named = FigureTable.of_columns(
        "diagnosis_named",
        "How often the diagnosis was named to the system",
        {
            SYSTEM: by_system,
            **column("by_results", "By a result", lambda each: each.told_by_results),
            **column("by_patient", "By the patient", lambda each: each.told_by_patient),
            **(apart if told and rated.passes else {}),
        },
        "These are turns that hold the reference’s own words, so a synonym is not counted."
        + " A case is left out for every system if its patient named it to any." * bool(told),
    )
    lead = " ".join((_HOW, *_faithfulness(rated.snapshot.history)))
    tables = (*task_tables(rated, conduct), course, slips, named)
    return Evaluation("encounters", "The encounters", lead, tables)


def _faithfulness(history: History) -> Iterator[str]:
    for row in history.faithfulness:
        interval = " ({:.0%} to {:.0%})".format(*row.interval) if row.interval else ""
        yield (
            f"{row.simulator}: clinicians rated {row.faithful:,} of {row.turns:,} sampled turns "
            f"faithful in {row.check}, or {row.faithful / row.turns:.0%}{interval}."
        )
    if history.unfinished_checks:
        yield f"Checks of the simulator that have no result: {history.unfinished_checks:,}."
    elif not history.faithfulness:
        yield "No clinician has rated whether such a model kept to the story."


def _of(slip: str) -> _Count:
    return lambda conduct: conduct.slips.get(slip, 0)
