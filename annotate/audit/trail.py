"""Adding to a study's trail, and reading it out. Whoever adds holds the study's lock."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotate.audit.chain import BEFORE_THE_FIRST, digest_after, entry_of
from annotate.audit.models import AuditEntry
from annotate.db.prepared import Prepared


def trail_of(study_id: int) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(study_id=study_id).order_by("number")


@Prepared
def _latest(study_id: int) -> QuerySet[AuditEntry, tuple[int, str]]:
    return trail_of(study_id).order_by("-number").values_list("number", "digest")


def head_of(study_id: int) -> tuple[int, str]:
    """The chain's length, and its last digest."""
    return _latest.first(study_id) or (0, BEFORE_THE_FIRST)


def next_entries(
    study_id: int, member_id: int | None, who: str, action: str, each: Iterable[Mapping[str, Any]]
) -> Iterator[AuditEntry]:
    """One for each lot of details, chained on to the head, and not yet saved."""
    (length, digest), at = head_of(study_id), timezone.now()
    for number, details in enumerate(each, length + 1):
        digest = digest_after(digest, entry_of(number, at, who, action, details))
        yield AuditEntry(None, study_id, number, member_id, who, action, details, at, digest)


def plain_entries(entries: QuerySet[AuditEntry]) -> Iterator[dict[str, Any]]:
    rows = entries.values_list("number", "at", "who", "action", "details", "digest")
    for number, at, who, action, details, digest in rows.iterator():
        yield entry_of(number, at, who, action, details) | {"digest": digest}
