"""The third expert reads the other reviews, without names, and gives the final values."""

from dataclasses import dataclass, replace

from django.utils import timezone
from django.utils.translation import gettext as _

from adjudication.disputes.rules import left_open
from adjudication.disputes.settling import Opinions, opinions_on, reconsider
from annotate.audit.chain import sha256
from annotate.errors import NotFound
from cases.models import Study
from cases.studies.changes import changing, record
from reviews.assigning.choosing import blind_work
from reviews.forms.fields import Comparison, Field, answers_by_side, fields_of, side_by_side
from reviews.forms.marks import TAGS
from reviews.forms.responses import InvalidResponse, Response
from reviews.forms.wording import N_
from reviews.models import Assignment, Bar
from reviews.objections.raising import read_with_reason
from reviews.panel.profiles import profile_of
from reviews.protocol.language import wording_of
from reviews.recording.revisions import latest_content
from reviews.staffing.slots import wake_look


@dataclass(frozen=True)
class MarkShown:
    review: str
    side: str  # on the expert's page
    quote: str
    tag: str
    comment: str


@dataclass(frozen=True)
class Hearing:
    reviews: Comparison
    marks: list[MarkShown]
    to_decide: list[Field]
    revisions: int  # of all the reviews together
    asks_about_harm: bool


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
    comparison, marks = reviews_heard(opinions, _("Yours"), swapped=assignment.swapped)
    harm = any(question.is_harm for question in opinions.form.questions)
    return Hearing(comparison, marks, to_decide, len(opinions.review_ids()), harm)


def reviews_heard(
    opinions: Opinions, third: str, *, swapped: bool
) -> tuple[Comparison, list[MarkShown]]:
    """Without names, and by the reader's sides. `third` heads the third opinion, if it has come."""
    # A flag stands among the first reviews, and nothing says where it came from.
    firsts = dict(zip(opinions.counted, opinions.firsts, strict=False)) | opinions.flags
    heard = {each: firsts[each] for each in sorted(firsts, key=lambda each: each.token)}
    heard = heard if opinions.flags else firsts
    headings = [_("Review %(number)s") % {"number": n} for n in range(1, len(heard) + 1)]
    if opinions.third is not None:
        heard[opinions.counted[-1]] = opinions.third
        headings.append(third)
    sides = {answer: side for side, answer in answers_by_side(swapped).items()}
    marks = [
        MarkShown(heading, sides[mark.target], mark.quote, TAGS[mark.tag], mark.comment)
        for heading, review in zip(headings, heard, strict=True)
        for mark in latest_content(review).marks
    ]
    # A reason may speak of "answer A", so the expert must know whose A is their own B.
    said = list(heard.values())
    texts = {question.name for question in opinions.form.questions if question.is_text}
    commented = {mark.review for mark in marks if mark.comment}
    for number, first in enumerate(heard):
        if first.reviewer.imported:  # Words that were written elsewhere may name a system.
            said[number] = {key: v for key, v in said[number].items() if key[0] not in texts}
        elif first.swapped != swapped and (
            any(value for (name, _target), value in said[number].items() if name in texts)
            or headings[number] in commented
        ):
            headings[number] += " " + _("(saw the sides swapped: in their own words, A is your B)")
    reviews = dict(zip(headings, said, strict=True))
    wording = wording_of(opinions.form)
    return side_by_side(opinions.form, wording, reviews, swapped=swapped), marks


def decide(
    assignment: Assignment, response: Response | None, reason: str, revisions: int | None = None
) -> bool:
    """A response of None declares the item unanswerable. False if it is no longer theirs to say.

    `revisions` is that of the hearing which they read.
    """
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        profile = profile_of(assignment.reviewer)
        assignment.refresh_from_db(fields=["state"])
        if not may_decide(assignment):
            return False
        opinions, to_decide = _open_questions(assignment)
        if revisions not in (None, len(opinions.review_ids())):
            changed = N_("A review has just been corrected. Please read them again.")
            raise InvalidResponse({"reviews": changed})
        asked = [] if response is None else to_decide
        final, reason = read_with_reason(assignment, asked, response or {}, reason)
        values = [[*key, value] for key, value in final.items()] or None
        decision = assignment.decisions.create(
            reviews=opinions.review_ids(), values=values, reason=reason
        )
        profile.change(last_active_at=timezone.now())
        digest = sha256(decision.line)
        record(study, assignment.reviewer, "dispute.decided", decision=decision.pk, digest=digest)
        reconsider(study, assignment.study_item)
        wake_look(study)
    return True


def _open_questions(assignment: Assignment) -> tuple[Opinions, list[Field]]:
    opinions = opinions_on(assignment.study_item)
    if opinions is None or opinions.third is None:
        raise NotFound
    still_open = left_open(opinions.form, opinions.firsts, opinions.third, opinions.flagged)
    graded = {question.name: question for question in opinions.form.questions if question.graded}
    fields = []
    for field in fields_of(opinions.form.flattened(), wording_of(opinions.form)):
        if field.key(swapped=assignment.swapped) in still_open:
            asked = graded.get(field.question.name, field.question)
            # An expert who cannot judge declares the item unanswerable.
            fields.append(replace(field, question=asked.model_copy(update={"cannot_judge": False})))
    return opinions, fields
