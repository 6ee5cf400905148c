"""How the answers came about that the study collected itself."""

from collections import Counter

from adjudication.report.evaluations.figures import SYSTEM, Column, Evaluation, FigureTable, Row
from adjudication.report.evaluations.rated import Rated
from annotate.grouping import grouped
from cases.importing.runs import is_variant
from cases.material.answer_file import Origin

_OUTCOMES = {"answered": "Answered", "refused": "Refused", "empty": "Empty", "cut_off": "Cut off"}


def describe(rated: Rated) -> Evaluation | None:
    by_system = grouped((rated.system_of[row.answer], row.origin) for row in rated.snapshot.origins)
    if not (origins := dict(sorted(by_system.items()))):
        return None
    lead = (
        "A refusal, an empty reply and a cut-off one were put to reviewers like any answer. A call "
        "that failed left no answer, so it is in no figure."
    )
    versions = {name: Counter(o.version for o in own if o.version) for name, own in origins.items()}
    if changed := [name for name, returned in versions.items() if len(returned) > 1]:
        lead += f" More than one model version replied for {', '.join(changed)}; they are pooled."
    used = {name: _resources(own) for name, own in origins.items()}
    tables = (
        _outcomes(rated, origins),
        _tally("version", "Model versions, as the endpoints returned them", versions),
        _tally("resource", "What the clinicians said that they used", used),
    )
    return Evaluation("collection", "Collected answers", lead, tuple(t for t in tables if t.rows))


def _outcomes(rated: Rated, origins: dict[str, list[Origin]]) -> FigureTable:
    first_runs = {answer: case for answer, case in rated.case_of.items() if not is_variant(case)}
    answered, cases = Counter(rated.system_of[a] for a in first_runs), len({*first_runs.values()})
    rows: list[Row] = []
    for system, own in origins.items():
        outcomes: Counter[str] = Counter(origin.outcome for origin in own)
        rows.append((system, *(outcomes[name] for name in _OUTCOMES), cases - answered[system]))
    counts = (Column(name, heading, "count") for name, heading in _OUTCOMES.items())
    columns = SYSTEM, *counts, Column("missing", "Cases without one", "count")
    note = (
        f"The last column is of the {cases:,} cases that any system answered. “Refused” is as the "
        "endpoint marked it: a refusal in ordinary words counts as answered."
    )
    return FigureTable.of_rows("outcomes", "Answers, over all runs", columns, rows, note)


def _resources(own: list[Origin]) -> Counter[str]:
    return Counter(name for o in own if o.resources is not None for name in o.resources or ["None"])


def _tally(what: str, caption: str, counts: dict[str, Counter[str]]) -> FigureTable:
    columns = SYSTEM, Column(what, what.capitalize()), Column("answers", "Answers", "count")
    rows = [(system, *row) for system, own in counts.items() for row in sorted(own.items())]
    return FigureTable.of_rows(f"{what}s", caption, columns, rows)
