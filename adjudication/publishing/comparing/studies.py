"""Reading two studies for a comparison. Whoever compares must be allowed to read both."""

from adjudication.publishing.comparing.changes import Comparison, compare
from adjudication.publishing.comparing.outcomes import Outcomes
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal, or_not_found
from cases import access
from cases.lineage.checks import content_digests
from cases.models import Member, Study


def comparable(actor: Member) -> list[Member]:
    """The same account's places in other unblinded studies."""
    places = access.memberships(actor.user) if actor.user else Member.objects.none()
    others = places.filter(study__state=Study.State.UNBLINDED).exclude(study=actor.study_id)
    return list(filter(access.reads_reports, others.order_by("-study__unblinded_at")))


def compare_studies(
    earlier: str, later: str, member_id: int | None, before: str, after: str
) -> Comparison:
    """It takes names and an id, so that another process can do it. The member is of `later`."""
    if earlier == later:
        raise Refusal("Name two different studies.")
    actor = other = None
    if member_id is not None:
        actor = Member.objects.get(pk=member_id)
        other = or_not_found(next((m for m in comparable(actor) if m.study.slug == earlier), None))
    return compare(_outcomes(earlier, other), _outcomes(later, actor), before, after)


def _outcomes(slug: str, actor: Member | None) -> Outcomes:
    study = access.study_named(slug)
    if study.state != Study.State.UNBLINDED:
        raise Refusal(f"{slug} is not unblinded. Only unblinded studies can be compared.")
    return Outcomes(take_snapshot(study, actor), content_digests(study))
