"""What each system used for an answer."""

from collections.abc import Iterable

from adjudication.report.evaluations.figures import SYSTEM, Cell, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated

_MEASURES = ("tokens", "seconds", "cost")


def describe(rated: Rated) -> Evaluation | None:
    given = {name: values for name in _MEASURES if (values := rated.measure(name))}
    if not given:
        return None
    cells: dict[Column, Iterable[Cell]] = {SYSTEM: rated.systems}
    for name, values in given.items():
        means = rated.mean(values).values()
        cells[Column(name, name.capitalize(), "decimal")] = means
        cells[Column(f"{name}_cases", "Cases", "count")] = [mean.cases for mean in means]
    table = FigureTable.of_columns("means", "Mean for an answer", cells)
    lead = "As stated in a file or recorded in collecting, in that currency. A blank was left out."
    return Evaluation("resources", "Resources", lead, (table,))
