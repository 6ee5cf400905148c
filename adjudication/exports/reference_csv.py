"""A reference standard, as a file of cases that a later study imports beside its answers."""

from collections.abc import Iterator, Mapping
from typing import Any

from adjudication.exports.csv_lines import csv_lines
from adjudication.report.results.reference_set import ReferenceCase, ReferenceSet

FORMAT_VERSION = 1
_COLUMNS = ("format_version", "case", "question", "reference", "standard_version")


def reference_lines(
    found: ReferenceSet, questions: Mapping[str, str], splits: Mapping[str, str]
) -> Iterator[str]:
    """Any splits go with it, so that a hidden case is hidden in the later study too."""
    rows = (
        (FORMAT_VERSION, e.case, questions[e.case], _text(e, found.edition), found.version)
        for e in found.answered
    )
    named: Iterator[dict[str, Any]] = (dict(zip(_COLUMNS, row, strict=True)) for row in rows)
    if not splits:
        return csv_lines(_COLUMNS, named)
    with_splits = (row | {"split": splits.get(str(row["case"]), "")} for row in named)
    return csv_lines((*_COLUMNS, "split"), with_splits)


def _text(entry: ReferenceCase, edition: str) -> str:
    """In Markdown, as the later study's reviewers will read it."""
    lists = {"Also acceptable": entry.alternatives, edition: entry.codes}
    return entry.answer + "".join(
        f"\n\n{title}:\n" + "".join(f"\n- {line}" for line in lines)
        for title, lines in lists.items()
        if lines
    )
