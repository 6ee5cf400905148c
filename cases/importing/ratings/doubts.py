"""What is checked once every table has its plan, since it would give wrong figures unseen."""

from collections.abc import Sequence
from itertools import takewhile

from annotate.errors import Refusal
from cases.importing.ratings import clues
from cases.importing.ratings.asking import Ask, Change, Offer
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.plans import Plan
from cases.tables.cells import is_summary
from cases.tables.headers import names_a_model
from cases.tables.problems import listed, quoted
from cases.tables.vocabulary import words

SUMMARY_ROWS = 6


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


def check_for_summaries(plan: Plan) -> None:
    """A row of totals would pass for one more item or rater, with a label or without."""
    table = plan.table
    before = [*takewhile(lambda header: header not in plan.rated, table.headers)]
    for row in table.rows[-SUMMARY_ROWS:]:
        for header in (*plan.ids.values(), *before * bool(plan.each_row)):
            label = str(row.cells.get(header, ""))
            if is_summary(label) and table.column(header).count(label) == 1:
                raise Refusal(
                    f"{table.source}, {row.place}: {quoted(label)} looks like a summary. "
                    "Remove the row."
                )
    if plan.each_row != "item" or not before:
        return
    rated = [row for row in table.rows if not row.cells.keys().isdisjoint(plan.rated)]
    bare = [row for row in rated if row.cells.keys().isdisjoint(before)]
    if 0 < len(bare) <= SUMMARY_ROWS < len(rated) and bare == rated[-len(bare) :]:
        raise Refusal(
            f"{table.source}, {bare[0].place}: it has nothing under {listed(before)}, and so "
            "looks like a summary. Remove the row, or fill it in."
        )
