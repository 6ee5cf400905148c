"""The cases behind each count of the stored report."""

from collections.abc import Mapping
from dataclasses import dataclass

from adjudication.document.counts import unpacked
from adjudication.models import CountedCases
from cases.models import Study


@dataclass(frozen=True)
class Counted:
    said: str  # such as "12 votes"
    title: str  # where the report says so
    by_case: Mapping[str, int]  # by label; they add up to the count


def counted_cases(study: Study, key: str) -> Counted | None:
    """None if the report has changed, and no longer has that count."""
    kept = CountedCases.objects.filter(report__study=study, report__state="unblinded")
    if not study.exports_hidden:  # A title can quote the report.
        kept = kept.filter(report__has_hidden_text=False)
    if not (key.isalnum() and (row := kept.filter(key=key).first())):
        return None
    return Counted(row.said, row.title, unpacked(bytes(row.cases)))
