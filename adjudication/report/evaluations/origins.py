"""How the answers came about that the study collected itself."""

from collections.abc import Callable, Iterable

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import SYSTEM, Column, Evaluation, FigureTable, Row
from adjudication.report.evaluations.rated import Rated
from adjudication.snapshot.tables import OriginRow
from annotate.grouping import grouped
from cases.importing.runs import is_variant
from cases.material.answer_file import Origin

_OUTCOMES = {"answered": "Answered", "refused": "Refused", "empty": "Empty", "cut_off": "Cut off"}


def describe(rated: Rated) -> Evaluation | None:
    by_system = grouped((rated.system_of[row.answer], row) for row in rated.snapshot.origins)
    if not (origins := dict(sorted(by_system.items()))):
        return None
    lead = (
        "A refusal, an empty reply and a cut-off one were put to reviewers like any answer. A call "
        "that failed left no answer, so it is in no figure."
    )
    versions = _counts(rated, origins, lambda origin: filter(None, [origin.version]))
    if changed := [name for name, returned in versions.items() if len(returned) > 1]:
        lead += f" More than one model version replied for {', '.join(changed)}; they are pooled."
    used = _counts(rated, origins, _resources)
    tables = (
        _outcomes(rated, origins),
        _tally("version", "Model versions, as the endpoints returned them", versions),
        _tally("resource", "What the clinicians said that they used", used),
    )
    return Evaluation("collection", "Collected answers", lead, tuple(t for t in tables if t.rows))


def _counts(
    rated: Rated, origins: dict[str, list[OriginRow]], named: Callable[[Origin], Iterable[str]]
) -> dict[str, dict[str, int]]:
    """By system: how many of its answers have each name."""
    found = {}
    for system, own in origins.items():
        answers = grouped((name, row.answer) for row in own for name in named(row.origin))
        found[system] = {name: rated.count(answers[name]) for name in answers}
    return found


def _outcomes(rated: Rated, origins: dict[str, list[OriginRow]]) -> FigureTable:
    first_runs = {answer: case for answer, case in rated.case_of.items() if not is_variant(case)}
    answered = grouped((rated.system_of[answer], case) for answer, case in first_runs.items())
    cases = set(first_runs.values())
    rows: list[Row] = [
        (system, *(own.get(name, 0) for name in _OUTCOMES), Traced.of(cases - {*answered[system]}))
        for system, own in _counts(rated, origins, lambda origin: [origin.outcome]).items()
    ]
    counts = (Column(name, heading, "count") for name, heading in _OUTCOMES.items())
    columns = SYSTEM, *counts, Column("missing", "Cases without one", "count")
    note = (
        f"The last column is of the {len(cases):,} cases that any system answered. “Refused” is "
        "as the endpoint marked it: a refusal in ordinary words counts as answered."
    )
    return FigureTable.of_rows("outcomes", "Answers, over all runs", columns, rows, note)


def _resources(origin: Origin) -> Iterable[str]:
    return () if origin.resources is None else origin.resources or ["None"]


def _tally(what: str, caption: str, counts: dict[str, dict[str, int]]) -> FigureTable:
    columns = SYSTEM, Column(what, what.capitalize()), Column("answers", "Answers", "count")
    rows = [(system, *row) for system, own in counts.items() for row in sorted(own.items())]
    return FigureTable.of_rows(f"{what}s", caption, columns, rows)
