"""How many cases each split, source and version has."""

from collections import Counter
from dataclasses import dataclass

from adjudication.snapshot.tables import Snapshot
from cases.importing.splits import HIDDEN

_MOST_VALUES = 30


@dataclass(frozen=True)
class Count:
    value: str
    imported: int
    reviewed: int  # put to reviewers


@dataclass(frozen=True)
class Lineage:
    counts: dict[str, tuple[Count, ...]]  # by split, source and version, where any case has one
    hidden: int
    hidden_text_included: bool


def describe_lineage(snapshot: Snapshot) -> Lineage | None:
    if not snapshot.lineage:
        return None
    counts = {name: _counts(snapshot, name) for name in ("split", "source", "version")}
    return Lineage(
        {name: rows for name, rows in counts.items() if rows},
        sum(row.split == HIDDEN for row in snapshot.lineage),
        snapshot.has_hidden_text,
    )


def _counts(snapshot: Snapshot, column: str) -> tuple[Count, ...]:
    values = {row.case: value for row in snapshot.lineage if (value := getattr(row, column))}
    if not values:
        return ()
    imported = Counter(values.values())
    reviewed = Counter(values.get(case, "") for case in {item.case for item in snapshot.items})
    in_order = sorted(imported, key=lambda value: (-imported[value], value))
    rows = [Count(value, imported[value], reviewed[value]) for value in in_order[:_MOST_VALUES]]
    if rest := in_order[_MOST_VALUES:]:
        sums = (sum(each[value] for value in rest) for each in (imported, reviewed))
        rows.append(Count(f"{len(rest):,} more", *sums))
    if blank := snapshot.study.cases_imported - len(values):
        rows.append(Count("Not stated", blank, reviewed[""]))
    return tuple(rows)
