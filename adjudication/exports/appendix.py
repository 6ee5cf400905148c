"""On paper nothing folds away, so tables that would bury the findings move to the end."""

from collections.abc import Iterable
from dataclasses import replace

from adjudication.exports.paper import Grid, Line, Printed, runs, spelt

LONGEST_IN_PLACE = 60  # rows


def with_appendix(printed: Iterable[Printed]) -> list[Printed]:
    body: list[Printed] = []
    appendix: list[Printed] = []
    heading = label = ""
    for each in printed:
        if isinstance(each, Line) and 0 < each.level <= 3:
            heading, label = spelt(each.text), ""
        elif isinstance(each, Line) and each.style == "label":
            label = spelt(each.text)
        if isinstance(each, Grid) and len(each.rows) - each.header_rows > LONGEST_IN_PLACE:
            name = f"A{len(appendix) // 2 + 1}"
            title = " · ".join(filter(None, [heading, spelt(each.caption) or label]))
            appendix += [Line(runs(f"{name}. {title}"), level=3), replace(each, caption=())]
            each = Line(runs(f"The table is in the appendix, as {name}."))
        body.append(each)
    return [*body, Line(runs("Appendix: long tables"), level=2), *appendix] if appendix else body
