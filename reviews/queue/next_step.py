from django.db.models import QuerySet

from annotate.db.prepared import Prepared
from cases import access
from cases.models import Member, Study
from cases.studies.changes import changing
from reviews.assigning.choosing import drop_what_cannot_come, next_to_decide, next_waiting
from reviews.assigning.opening import resume, take_up
from reviews.batches.lots import release_for
from reviews.guessing import guesses
from reviews.models import Assignment, Bar, Notice, Profile
from reviews.objections.routing import objection_to_rule, take_up_objection
from reviews.panel.profiles import has_consented, profile_of
from reviews.panel.unblinded_reviewer import top_up_unblinded
from reviews.protocol.document import Protocol
from reviews.queue import steps
from reviews.queue.waiting import why_idle, why_stopped
from reviews.showing.notices import unread_notices, unread_ruling
from reviews.staffing.fatigue import break_due
from reviews.staffing.restaffing import recheck
from reviews.staffing.takeover import take_over
from reviews.training.checks import top_up_checks
from reviews.training.course import is_in_training, next_in_course


def next_step(reviewer: Member, *, volunteering: bool = False) -> steps.Step:
    """Open the reviewer's next piece of work, or say why there is none.

    Every way to an item leads through here, so consent, training and breaks cannot be got round.
    """
    access.require(reviewer, access.reviews, reviewer.study)
    has_released = False
    while (step := _own_step(reviewer)) is None:
        profile = profile_of(reviewer)
        protocol = Protocol.stored(profile.member.study.protocol)
        if take_over(profile.member, volunteering=volunteering):
            continue
        if protocol.design and not has_released and (has_released := release_for(profile.member)):
            continue
        with changing(reviewer.study_id):
            if next_waiting(reviewer, protocol) or drop_what_cannot_come(
                reviewer, protocol.planning
            ):
                continue
        wait = why_idle(profile, protocol)
        if wait.why in (steps.Idle.DONE, steps.Idle.FULL) and (
            guess := guesses.closing_guess(reviewer)
        ):
            return steps.ToGuess(guess.token)
        return wait
    return step


def _own_step(reviewer: Member) -> steps.Step | None:
    with changing(reviewer.study_id) as study:
        return own_step(study, profile_of(reviewer))


def own_step(study: Study, profile: Profile) -> steps.Step | None:
    """None if they hold no work that can be done now. The caller holds the study's lock."""
    reviewer, protocol = profile.member, Protocol.stored(study.protocol)
    reviewer.study = study
    if study.state != Study.State.OPEN:
        return outside_reviewing(study, reviewer)
    if not has_consented(profile, protocol):
        return steps.ToConsent()
    if profile.needs_recheck:
        recheck(study, profile)
    in_hand = _in_hand.first(reviewer)
    if in_hand and resume(study, in_hand, protocol.breaks):
        return steps.ToReview(in_hand.token, in_hand)
    if notice := unread_notices.first(reviewer):
        return steps.ToRead(notice.token)
    if stopped := why_stopped(profile):
        return stopped
    if guess := guesses.next_guess(reviewer):
        return steps.ToGuess(guess.token)
    return _new_work(study, profile, protocol)


def outside_reviewing(study: Study, reviewer: Member) -> steps.Step:
    if study.state == Study.State.DRAFT:
        return steps.Wait(steps.Idle.NOT_OPEN)
    ruling = unread_ruling(reviewer)
    return steps.ToRead(ruling.token) if ruling else steps.Wait(steps.Idle.CLOSED)


@Prepared
def _in_hand(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.filter(state=Assignment.State.OPEN)


def _new_work(study: Study, profile: Profile, protocol: Protocol) -> steps.Step | None:
    """A break begins only here, between items, and only when there is something to come back to."""
    reviewer, rest = profile.member, break_due(profile, protocol.breaks)
    if is_in_training(profile) and (lesson := next_in_course(study, profile)):
        if isinstance(lesson, Notice):
            return steps.ToRead(lesson.token)
        if rest is None:
            take_up(study, profile, lesson)
        return rest or steps.ToReview(lesson.token, lesson)
    if deciding := next_to_decide(reviewer):
        return rest or _show_reviews(reviewer, deciding)
    if objection := objection_to_rule(study, profile):
        return rest or steps.ToRule(take_up_objection(study, objection, reviewer))
    top_up_checks(study, reviewer, protocol)
    top_up_unblinded(study, profile)
    while assignment := next_waiting(reviewer, protocol):
        if rest or take_up(study, profile, assignment):
            return rest or steps.ToReview(assignment.token, assignment)
    return None


def _show_reviews(reviewer: Member, assignment: Assignment) -> steps.ToDecide:
    case = assignment.study_item.case_id
    Bar.objects.get_or_create(member=reviewer, case_id=case, why=Bar.Why.SAW_REVIEWS)
    return steps.ToDecide(assignment.token)
