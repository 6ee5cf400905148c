"""The third expert reads the other reviews, without names, and gives the final values."""

from dataclasses import dataclass

from django.utils import timezone

from adjudication.rules import left_open
from adjudication.settling import Opinions, opinions_on, reconsider
from annotate.errors import NotFound
from cases.changes import changing, record
from cases.models import Study
from reviews.forms.responses import (
    Comparison,
    Field,
    Response,
    fields_of,
    side_by_side,
)
from reviews.models import Assignment, Bar
from reviews.objections.raising import read_with_reason
from reviews.panel.profiles import profile_of
from reviews.queue.choosing import blind_work


@dataclass(frozen=True)
class Hearing:
    reviews: Comparison
    to_decide: list[Field]


def may_decide(assignment: Assignment) -> bool:
    """Only once the queue has led here, which bars the expert from more of this case."""
    if assignment.state != Assignment.State.DECIDING:
        return False
    expert, case = assignment.reviewer, assignment.study_item.case_id
    return (
        expert.study.state == Study.State.OPEN
        and expert.bars.filter(case=case, why=Bar.Why.SAW_REVIEWS).exists()
        and not blind_work(expert).filter(item__case=case).exists()
    )


def hearing_for(assignment: Assignment) -> Hearing:
    opinions, to_decide = _open_questions(assignment)
    # A reason may speak of "answer A", so the expert must know whose A is their own B.
    headings = [
        f"Review {number}"
        + " (saw A and B the other way round)" * (first.swapped != assignment.swapped)
        for number, first in enumerate(opinions.counted[:-1], 1)
    ] + ["Yours"]
    reviews = dict(zip(headings, [*opinions.firsts, opinions.third or {}], strict=True))
    return Hearing(side_by_side(opinions.form, reviews, swapped=assignment.swapped), to_decide)


def decide(assignment: Assignment, response: Response | None, reason: str) -> bool:
    """A response of None declares the item unanswerable. False if it is no longer theirs to say."""
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        profile = profile_of(assignment.reviewer)
        assignment.refresh_from_db(fields=["state"])
        if not may_decide(assignment):
            return False
        opinions, to_decide = _open_questions(assignment)
        asked = [] if response is None else to_decide
        final, reason = read_with_reason(assignment, asked, response or {}, reason, "your decision")
        values = [[*key, value] for key, value in final.items()] or None
        decision = assignment.decisions.create(
            reviews=opinions.review_ids(), values=values, reason=reason
        )
        profile.last_active_at = timezone.now()
        profile.save(update_fields=["last_active_at"])
        record(study, assignment.reviewer, "dispute.decided", decision=decision.pk)
        reconsider(study, assignment.study_item)
    return True


def _open_questions(assignment: Assignment) -> tuple[Opinions, list[Field]]:
    opinions = opinions_on(assignment.study_item)
    if opinions is None or opinions.third is None:
        raise NotFound
    still_open = left_open(opinions.form, opinions.firsts, opinions.third)
    fields = fields_of(opinions.form.flattened())
    return opinions, [f for f in fields if f.key(swapped=assignment.swapped) in still_open]
