"""Reading two studies for a comparison. Whoever compares must be allowed to read both."""

from adjudication.report import compute_report
from adjudication.rounds.comparing.changes import Comparison, compare
from adjudication.rounds.comparing.concurrent import compare_round
from adjudication.rounds.comparing.outcomes import Outcomes
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal, or_not_found
from cases import access
from cases.lineage.checks import content_digests
from cases.models import Member, Study
from reviews.setup.rounds import round_of


def compare_studies(
    earlier: str, later: str, member_id: int | None, before: str, after: str
) -> Comparison:
    """It takes names and an id, so that another process can do it. The member is of `later`."""
    if earlier == later:
        raise Refusal("Name two different studies.")
    actor = other = None
    if member_id is not None:
        actor = Member.objects.get(pk=member_id)
        other = access.member_of(or_not_found(actor.user), earlier, access.reads_reports)
    old, new = _unblinded(earlier), _unblinded(later)
    if (found := round_of(new)) and found.earlier_id == old.pk:
        return compare_round(old.title, compute_report(take_snapshot(new, actor)), before, after)
    if found := found or round_of(old):
        raise Refusal(
            f"{found.study.slug} is a round, and rated only the answers that had changed. It can "
            f"only be the later study, with {found.earlier_slug} as the earlier."
        )
    return compare(_outcomes(old, other), _outcomes(new, actor), before, after)


def _unblinded(slug: str) -> Study:
    if (study := access.study_named(slug)).state != Study.State.UNBLINDED:
        raise Refusal(f"{slug} is not unblinded. Only unblinded studies can be compared.")
    return study


def _outcomes(study: Study, actor: Member | None) -> Outcomes:
    return Outcomes(take_snapshot(study, actor), content_digests(study))
