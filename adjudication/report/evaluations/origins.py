"""How the answers came about that the study collected itself."""

from collections import Counter, defaultdict

from adjudication.report.evaluations.figures import SYSTEM, Cell, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from cases.importing.runs import is_variant
from cases.material.origins import Origin

_OUTCOMES = {"answered": "Answered", "refused": "Refused", "empty": "Empty", "cut_off": "Cut off"}


def describe(rated: Rated) -> Evaluation | None:
    origins: dict[str, list[Origin]] = defaultdict(list)
    for row in sorted(rated.snapshot.origins, key=lambda row: rated.system_of[row.answer]):
        origins[rated.system_of[row.answer]].append(row.origin)
    if not origins:
        return None
    lead = (
        "A refusal, an empty reply and a cut-off one were put to reviewers like any answer. A call "
        "that failed left no answer, so it is in no figure."
    )
    versions = {name: Counter(o.version for o in own if o.version) for name, own in origins.items()}
    if changed := [name for name, returned in versions.items() if len(returned) > 1]:
        lead += f" More than one model version replied for {', '.join(changed)}; they are pooled."
    returned = FigureTable(
        "versions",
        "Model versions, as the endpoints returned them",
        (SYSTEM, Column("version", "Version"), Column("answers", "Answers", "count")),
        [
            {"system": system, "version": version, "answers": count}
            for system, counts in versions.items()
            for version, count in sorted(counts.items())
        ],
    )
    tables = (_outcomes(rated, origins), returned, _resources(origins))
    return Evaluation("collection", "Collected answers", lead, tuple(t for t in tables if t.rows))


def _outcomes(rated: Rated, origins: dict[str, list[Origin]]) -> FigureTable:
    first_runs = {answer: case for answer, case in rated.case_of.items() if not is_variant(case)}
    answered, cases = Counter(rated.system_of[a] for a in first_runs), len({*first_runs.values()})
    rows: list[dict[str, Cell]] = [
        {"system": system}
        | {name: sum(origin.outcome == name for origin in own) for name in _OUTCOMES}
        | {"missing": cases - answered[system]}
        for system, own in origins.items()
    ]
    counts = (Column(name, heading, "count") for name, heading in _OUTCOMES.items())
    return FigureTable(
        "outcomes",
        "Answers, over all runs",
        (SYSTEM, *counts, Column("missing", "Cases without one", "count")),
        rows,
        f"The last column is of the {cases:,} cases that any system answered. “Refused” is as the "
        "endpoint marked it: a refusal in ordinary words counts as answered.",
    )


def _resources(origins: dict[str, list[Origin]]) -> FigureTable:
    rows: list[dict[str, Cell]] = []
    for system, own in origins.items():
        used = Counter(
            name for o in own if o.resources is not None for name in o.resources or ["None"]
        )
        rows += [{"system": system, "resource": r, "answers": n} for r, n in sorted(used.items())]
    columns = (SYSTEM, Column("resource", "Resource"), Column("answers", "Answers", "count"))
    return FigureTable("resources", "What the clinicians said that they used", columns, rows)
