"""The key holder's word on whether hidden cases' text may leave the study."""

from cases import access
from cases.models import Member
from cases.studies.changes import changing, record, stated


def set_hidden_exports(actor: Member, allowed: bool, reason: str) -> None:
    """Whether reports and exports hold the text of hidden cases. The static site never does."""
    access.require(actor, access.holds_key, actor.study)
    reason = stated(reason, "this change")
    with changing(actor.study_id) as study:
        if study.exports_hidden != allowed:
            study.exports_hidden = allowed
            study.save(update_fields=["exports_hidden"])
            record(study, actor, "case.hidden_exports_set", allowed=allowed, reason=reason)
