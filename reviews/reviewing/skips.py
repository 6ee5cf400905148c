from annotate.errors import Refusal
from cases.models import Study
from cases.studies.changes import changing, record
from reviews.forms.responses import read_text
from reviews.forms.wording import N_
from reviews.models import Assignment, Bar
from reviews.objections.raising import may_object, report_fault
from reviews.panel.profiles import profile_of
from reviews.staffing.roster import Roster
from reviews.staffing.slots import fill, search_again, vacate

Skip = Assignment.Skip


def skip(assignment: Assignment, reason: str, note: str = "") -> bool:
    """Free the slot, with the reviewer's other work that the reason covers. False if it is done.

    A note on a fault is an objection to the item. Any other may name a system, so it is kept for
    the key holder.
    """
    if reason not in Skip.values or not assignment.is_ordinary:
        raise Refusal(N_("Choose why you are skipping this item."))
    reviewer, note = assignment.reviewer, read_text([note])
    with changing(reviewer.study_id, Study.State.OPEN) as study:
        profile = profile_of(reviewer)
        assignment.refresh_from_db(fields=["state", "skip"])
        if assignment.state not in (Assignment.State.OPEN, Assignment.State.WAITING):
            if note and not assignment.skip:  # It went while they were typing.
                assignment.change(skip_note=note)
            return assignment.state == Assignment.State.WITHDRAWN
        if is_objection := bool(note) and reason == Skip.FAULTY and may_object(assignment):
            report_fault(assignment, note)
        assignment.change(skip=reason, skip_note="" if is_objection else note)
        ending = [assignment]
        if item := assignment.item:
            covered: dict[str, list[int | None]] = {
                Skip.FAULTY: [],
                Skip.RECOGNISED: [*item.answer_ids],
            }
            Bar.objects.bulk_create(
                Bar(member=reviewer, case_id=item.case_id, answer_id=answer, why=Bar.Why.SKIPPED)
                for answer in covered.get(reason, [None])  # None is the whole case.
            )
            roster = Roster(study, [item], profile)
            same_case = reviewer.assignments.to_do().filter(item__case=item.case_id)
            ending += [a for a in same_case.exclude(pk=assignment.pk) if not roster.may_keep(a)]
        fill(study, vacate(study, ending))
        if profile.capacity is not None:
            search_again(study)
        record(study, reviewer, "assignment.skipped", assignment=assignment.pk, reason=reason)
    return True
