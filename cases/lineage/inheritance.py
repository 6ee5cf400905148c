"""A variant or run may come in another file than its case, before it or after."""

from collections import defaultdict

from cases.importing.splits import inherited
from cases.models import Case

_AT_ONCE = 500


def pass_splits_down(study_id: int) -> None:
    """The caller holds the study's lock."""
    cases = Case.objects.filter(study=study_id)
    if not cases.exclude(split="").exists():
        return
    stored = dict(cases.values_list("label", "split"))
    changed = defaultdict(list)
    for label, split in inherited(stored).items():
        if split != stored[label]:
            changed[split].append(label)
    for split, labels in changed.items():
        for start in range(0, len(labels), _AT_ONCE):
            cases.filter(label__in=labels[start : start + _AT_ONCE]).update(split=split)
