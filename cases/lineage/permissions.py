"""The key holder's word on which cases' text may leave the study."""

from collections.abc import Collection

from annotate.errors import Refusal
from cases import access
from cases.changes import changing, record, stated
from cases.importing.splits import HIDDEN, SPLITS
from cases.models import Member

NO_SPLIT = "none"
PUBLISHABLE = (*(split for split in SPLITS if split != HIDDEN), NO_SPLIT)


def set_hidden_exports(actor: Member, allowed: bool, reason: str) -> None:
    """Whether reports and exports hold the text of hidden cases. The static site never does."""
    access.require(actor, access.holds_key, actor.study)
    reason = stated(reason, "this change")
    with changing(actor.study_id) as study:
        if study.exports_hidden != allowed:
            study.exports_hidden = allowed
            study.save(update_fields=["exports_hidden"])
            record(study, actor, "case.hidden_exports_set", allowed=allowed, reason=reason)


def permit_splits(actor: Member, splits: Collection[str]) -> None:
    """Those whose cases the static site shows."""
    access.require(actor, access.holds_key, actor.study)
    if not set(splits) <= set(PUBLISHABLE):
        raise Refusal(f"Only these splits can be published: {', '.join(PUBLISHABLE)}.")
    with changing(actor.study_id) as study:
        study.published_splits = [split for split in PUBLISHABLE if split in splits]
        study.save(update_fields=["published_splits"])
        record(study, actor, "site.splits_permitted", splits=study.published_splits)
