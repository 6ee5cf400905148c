"""What each system used for an answer."""

from adjudication.report.evaluations.figures import SYSTEM, Cell, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated

_HEADINGS = {"tokens": "Tokens", "seconds": "Seconds", "cost": "Cost"}


def describe(rated: Rated) -> Evaluation | None:
    given = {name: values for name in _HEADINGS if (values := rated.measure(name))}
    if not given:
        return None
    rows: list[dict[str, Cell]] = [{"system": system} for system in rated.systems]
    columns = [SYSTEM]
    for name, values in given.items():
        columns += [
            Column(name, _HEADINGS[name], "decimal"),
            Column(f"{name}_cases", "Cases", "count"),
        ]
        for row, mean in zip(rows, rated.mean(values).values(), strict=True):
            row |= {name: mean, f"{name}_cases": mean.cases}
    table = FigureTable("means", "Mean for an answer", tuple(columns), rows)
    lead = "As stated in a file or recorded in collecting, in that currency. A blank was left out."
    return Evaluation("resources", "Resources", lead, (table,))
