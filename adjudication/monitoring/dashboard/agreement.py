"""Is agreement good enough to go on?"""

from dataclasses import dataclass
from typing import Literal

from django.core.cache import cache

from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import FEW_CASES, Agreement, between_reviewers
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.snapshot.build import is_large, snapshot_of_latest
from adjudication.stats.agreement import alpha_label
from cases import access
from cases.models import Member, Study

LATEST_ITEMS = 5_000
_QUESTIONS = 5
_LARGE_KEPT_SECONDS = 300

Advice = Literal["go_on", "unclear", "too_early", "calibrate"]


@dataclass(frozen=True)
class QuestionAgreement:
    label: str
    agreement: Agreement

    @property
    def advice(self) -> Advice:
        """It follows alpha's interval, and not the estimate alone."""
        found = self.agreement
        if found.cases < FEW_CASES:
            return "too_early"
        if found.alpha.ci is None:
            return "go_on" if not found.items_with_disagreement else "unclear"
        low, high = map(alpha_label, found.alpha.ci)
        if low != "low":
            return "go_on"
        return "calibrate" if high == "low" and not found.paradox else "unclear"


def latest_agreement(study: Study, actor: Member | None) -> list[QuestionAgreement]:
    """On the key and primary questions, over the items that were reviewed last."""
    access.require(actor, access.reads_reports, study)
    if not is_large(study):
        return _measure(study, actor)
    name = f"agreement:{study.pk}:{study.state}"
    return cache.get_or_set(name, lambda: _measure(study, actor), _LARGE_KEPT_SECONDS) or []


def _measure(study: Study, actor: Member | None) -> list[QuestionAgreement]:
    snapshot = without_excluded(snapshot_of_latest(study, actor, LATEST_ITEMS))
    units = units_by_question(snapshot)
    rated = [q for q in snapshot.questions if q.type != "text" and units[q.name]]
    leading = [q for q in rated if (q.key or q.primary) and not q.margin_of] or rated[:1]
    seed = snapshot.study.bootstrap_seed
    return [
        QuestionAgreement(q.label, between_reviewers(units[q.name], coding_for(q), seed))
        for q in leading[-_QUESTIONS:]  # After amendments, the newest wordings.
    ]
