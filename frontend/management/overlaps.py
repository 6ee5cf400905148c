"""What `start`, `add` and `launch` say about patients and texts that a study has twice."""

from collections.abc import Iterator

from cases.lineage.checks import check_overlaps, lineage_advice, list_overlaps
from cases.models import Study

_MOST_PRINTED = 20


def overlap_lines(study: Study) -> Iterator[str]:
    check_overlaps(study)  # A command cannot count on a worker.
    yield from lineage_advice(study)
    overlaps = list_overlaps(study, None) or []
    yield from (f"  {overlap.says}" for overlap in overlaps[:_MOST_PRINTED])
    if rest := overlaps[_MOST_PRINTED:]:
        yield f"  The key holder’s Lineage page has {len(rest):,} more."
