"""A declared pilot's key holder rates too: beside the blind reviews, never in place of one.

Their assignments fill no slot, so they are in no verdict or dispute by construction.
"""

from annotate.audit.trail import trail_of
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import UNLOCKED, record
from reviews.models import Assignment, Item, Plan, Profile
from reviews.protocol.document import Protocol
from reviews.staffing.roster import Roster
from reviews.staffing.slots import chance_for

DISPUTE_READ = "dispute.read"


def _has_read_reviews(member: Member) -> bool:
    return trail_of(member.study_id).filter(action=DISPUTE_READ, member_id=member.pk).exists()


def may_join_pilot(member: Member) -> bool:
    study = member.study
    is_running = study.state in UNLOCKED and Protocol.stored(study.protocol).study.pilot
    is_free = is_running and member.coordinates and member.holds_key and not member.reviews
    return is_free and not _has_read_reviews(member)


def join_pilot(actor: Member) -> None:
    """The coordinator, who holds the key, joins the panel. Asking twice changes nothing."""
    access.require(actor, access.coordinates, actor.study)
    with access.acting(actor, access.holds_key, actor.study, *UNLOCKED) as study:
        if not Protocol.stored(study.protocol).study.pilot:
            raise Refusal(
                "Whoever holds the key can rate only in a pilot, which the protocol declares "
                "before the launch with study.pilot = true."
            )
        if _has_read_reviews(actor):
            raise Refusal("You have read the reviews of disputed items, so you cannot rate here.")
        joining = study.members.filter(pk=actor.pk, reviews=False)
        if joining.update(reviews=True, rates_unblinded=True):
            Profile.objects.create(member_id=actor.pk)
            record(study, actor, "pilot.joined")
    actor.refresh_from_db()


def unseat_unless_pilot(study: Study) -> None:
    """At the launch: a draft may have stopped being a pilot since its key holder joined."""
    if not Protocol.stored(study.protocol).study.pilot:
        Profile.objects.filter(member__study=study, member__rates_unblinded=True).delete()
        study.members.filter(rates_unblinded=True).update(reviews=False, rates_unblinded=False)


def top_up_unblinded(study: Study, profile: Profile) -> None:
    """Queue each released item that they have not had. The caller holds the study's lock."""
    if not profile.member.rates_unblinded:
        return
    had = profile.member.assignments.exclude(item=None).values("item")
    released = Item.objects.filter(plan__batch__study=study, plan__state=Plan.State.RELEASED)
    new = released.filter(voided="").exclude(pk__in=had).select_related("plan__batch")
    if not (items := list(new.defer("plan__inputs"))):
        return
    roster = Roster(study, items, profile)
    Assignment.objects.bulk_create(
        _assignment(study, item, profile.pk)
        for item in items
        if profile.pk not in roster.barred(item, None)
    )


def _assignment(study: Study, item: Item, member: int) -> Assignment:
    chance = chance_for(study, item, "unblinded")
    return Assignment(
        item=item,
        reviewer_id=member,
        purpose=Assignment.Purpose.UNBLINDED,
        swapped=item.answer_2_id is not None and chance.random() < 0.5,
        position=item.plan.batch.number + chance.random(),
    )
