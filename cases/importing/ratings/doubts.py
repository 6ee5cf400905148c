"""What is checked once every table has its plan, since it would give wrong figures unseen."""

from collections import Counter
from collections.abc import Sequence

from annotate.errors import Refusal
from annotate.grouping import grouped
from cases.importing.ratings import clues
from cases.importing.ratings.asking import Ask, Change, Offer
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.plans import Plan
from cases.tables.headers import names_a_model
from cases.tables.margins import is_summary
from cases.tables.problems import listed, quoted
from cases.tables.table import folded
from cases.tables.vocabulary import words


def ask_if_raters_are_systems(plans: Sequence[Plan], columns: RatingColumns) -> None:
    """One person's scores for three models have the shape of three people's for one."""
    first = plans[0]
    if "system" in (*first.ids, *first.named, *first.each_header):
        return
    change: dict[str, Change]
    if "rater" in first.named:
        what = first.named["rater"][0]
        names = [*dict.fromkeys(plan.named["rater"][1] for plan in plans if "rater" in plan.named)]
        is_told = columns.each_sheet if what == "sheet" else columns.each_file
        change, where = {f"each_{what}": "rater"}, f"the {what}s"
    elif "rater" in first.each_header:
        at = first.each_header.index("rater")
        names = [*dict.fromkeys(parts[at] for parts in first.rated.values())]
        is_told, where = ",".join((*columns.raters, *columns.each_header)), "the headers"
        change = {"each_header": first.each_header}
        if not first.each_header[1:]:
            change = {"raters": tuple(first.rated)}
    else:
        return
    if not is_told and _may_be_systems(names):
        raise Ask(
            f"{first.table.source}: {where} name {listed(names)}, which look like systems, not "
            "raters. If one person rated them, give a file for each rater.",
            Offer("If they gave the ratings", change),
        )


def _may_be_systems(names: Sequence[str]) -> bool:
    """Not "gpt4_ana" and "gpt4_bo", nor a model that is compared with people."""
    shared = set.intersection(*({*words(name)} for name in names))
    if len(names) < 2 or names_a_model(" ".join(w for w in words(names[0]) if w in shared)):
        return False
    are_people = any(clues.looks_like([n]) == "rater" or "human" in words(n) for n in names)
    return not are_people and any(map(names_a_model, names))


def ask_about_summaries(plan: Plan, columns: RatingColumns) -> None:
    """Those whose label is not their first cell, such as a mean under each item's raters."""
    kept = {*map(folded, columns.keep_rows)}
    for role, header in plan.ids.items():
        labels = Counter(map(str, plan.table.column(header)))
        for label in filter(is_summary, labels):
            if folded(label) not in kept and (role == "rater" or labels[label] == 1):
                raise Ask(
                    f"{plan.table.source}: {quoted(label)}, under {quoted(header)}, looks like a "
                    "summary of the other rows.",
                    Offer("If it holds no ratings", {"skip_rows": (*columns.skip_rows, label)}),
                    Offer("If it holds ratings", {"keep_rows": (*columns.keep_rows, label)}),
                )


def check_units(plan: Plan) -> None:
    """Only different questions may be in different units."""
    at = plan.each_header.index("question") if "question" in plan.each_header else None
    rated = ((h, parts) for h, parts in plan.rated.items() if h in plan.table.units)
    asked = grouped(("" if at is None else parts[at], plan.table.units[h]) for h, parts in rated)
    for units in asked.values():
        if len({*map(folded, units)}) > 1:
            raise Refusal(
                f"{plan.table.source}: one question is rated in {listed(sorted({*units}))}. "
                "Convert its ratings to one unit."
            )
