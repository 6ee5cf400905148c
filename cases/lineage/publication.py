"""The key holder's choice of what may leave the study, in exports and on the static site."""

from collections.abc import Collection
from dataclasses import dataclass

from annotate.errors import Refusal
from cases import access
from cases.importing.splits import HIDDEN, SPLITS
from cases.models import Member, Study
from cases.studies.changes import changing, record, stated

NO_SPLIT = "none"
PUBLISHABLE = (*(split for split in SPLITS if split != HIDDEN), NO_SPLIT)


@dataclass(frozen=True)
class Publication:
    splits: Collection[str]  # whose cases are shown
    fields: Collection[str]  # of the cases, whose values may divide the figures
    texts: Collection[str]  # the kinds, such as "prompts"


def publication_of(study: Study) -> Publication:
    """Until the key holder chooses, it is the figures, and the subgroups that the plan names."""
    planned = {"fields": study.protocol["analysis"]["subgroups"], "texts": []}
    return Publication(study.published_splits, **(study.published_parts or planned))


def choose_publication(
    actor: Member, splits: Collection[str], fields: Collection[str], texts: Collection[str]
) -> None:
    access.require(actor, access.holds_key, actor.study)
    if not set(splits) <= set(PUBLISHABLE):
        raise Refusal(f"Only these splits can be published: {', '.join(PUBLISHABLE)}.")
    with changing(actor.study_id) as study:
        study.published_splits = [split for split in PUBLISHABLE if split in splits]
        study.published_parts = parts = {"fields": sorted(fields), "texts": sorted(texts)}
        study.save(update_fields=["published_splits", "published_parts"])
        record(study, actor, "site.splits_permitted", splits=study.published_splits, **parts)


def set_hidden_exports(actor: Member, allowed: bool, reason: str) -> None:
    """Whether reports and exports hold the text of hidden cases. The static site never does."""
    access.require(actor, access.holds_key, actor.study)
    reason = stated(reason, "this change")
    with changing(actor.study_id) as study:
        if study.exports_hidden != allowed:
            study.change(exports_hidden=allowed)
            record(study, actor, "case.hidden_exports_set", allowed=allowed, reason=reason)
