"""Ending a study: a signed lock, and then unblinding. Only the lock can be taken back."""

from django.db.models import Q
from django.utils import timezone

from adjudication.evidence.closing_facts import closing_facts
from adjudication.kept_reports.builds import REPORT
from adjudication.lifecycle.catching_up import catch_up, reconsider_flagged
from adjudication.lifecycle.simulator_findings import pass_on_findings
from adjudication.method import METHOD_VERSION
from adjudication.models import CatchUp
from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.facts import method_of_verdicts
from annotate.errors import Refusal
from cases import access
from cases.blinding.runs import newest_run, request_run, unreached
from cases.models import Member, Record, Study
from cases.records import make_record
from cases.studies.changes import changing, record, stated
from reviews.reviewing.drafts import hold_drafts
from reviews.setup.round_terms import has_terms
from reviews.staffing.collections import unfinished
from reviews.staffing.slots import search_again


def lock_study(
    study: Study, actor: Member | None, reason: str = "", *, signed_in_freshly: bool = False
) -> Record:
    """Stop all reviewing. With work unfinished, it takes a reason, which the report prints."""
    access.require(actor, access.coordinates, study)
    catch_up(study.pk)
    with changing(study.pk, Study.State.OPEN) as study:
        _require_proof(actor, signed_in_freshly, "lock")
        hold_drafts(study)
        if unfinished(study).exists():
            raise Refusal("A collection is under way. The key holder must finish or discard it.")
        # A third expert may have flagged harm, and then left.
        reconsider_flagged(study, Q(purpose="adjudication", state="withdrawn"))
        if progress_of(study).unfinished:
            study.early_lock_reason = stated(reason, "locking the study with work unfinished")
        study.state, study.locked_at = Study.State.LOCKED, timezone.now()
        study.save(update_fields=["state", "locked_at", "early_lock_reason"])
        record(study, actor, "study.locked", reason=study.early_lock_reason)
        signed = {
            "signed_by": actor.pseudonym if actor else None,
            "signed_with": "a fresh sign-in" if actor else "the command line",
            "work_unfinished_because": study.early_lock_reason,
            "method_version": METHOD_VERSION,
        }
        return make_record(study, actor, Record.Kind.LOCK, signed, closing_facts(study))


def unlock_study(
    study: Study, actor: Member | None, reason: str, *, signed_in_freshly: bool = False
) -> None:
    """Open it again, and cancel the lock's signature. What was seen stays seen, and is reported."""
    access.require(actor, access.coordinates, study)
    reason = stated(reason, "unlocking the study")
    with changing(study.pk, Study.State.LOCKED, Study.State.UNBLINDED) as study:
        _require_proof(actor, signed_in_freshly, "unlock")
        if method_of_verdicts(study) < METHOD_VERSION:
            CatchUp.objects.get_or_create(study=study)
        study.change(state=Study.State.OPEN, locked_at=None, early_lock_reason="")
        signed = study.records.filter(kind=Record.Kind.LOCK).latest("number")
        record(study, actor, "study.unlocked", reason=reason, cancels=signed.number)
        if unreached(newest_run(study)).exists():  # The lock cut its blinding short.
            request_run(study)
        catch_up(study.pk)
        search_again(study)


def unblind_study(actor: Member, *, signed_in_freshly: bool) -> None:
    access.require(actor, access.holds_key, actor.study)
    _unblind(actor.study, actor, signed_in_freshly)


def unblind_by_command(study: Study) -> None:
    _unblind(study, None, False)


def _unblind(study: Study, actor: Member | None, signed_in_freshly: bool) -> None:
    with changing(study.pk, Study.State.LOCKED) as study:
        _require_proof(actor, signed_in_freshly, "unblind")
        at = study.unblinded_at or timezone.now()  # The first time counts.
        study.change(state=Study.State.UNBLINDED, unblinded_at=at)
        record(study, actor, "study.unblinded")
        pass_on_findings(study)
        if has_terms(study):  # Home shows the verdict that is kept with the report.
            REPORT.ask(study.pk)


def _require_proof(actor: Member | None, signed_in_freshly: bool, deed: str) -> None:
    """Whoever runs a command can read the database, so a sign-in would prove nothing."""
    if actor and not signed_in_freshly:
        raise Refusal(f"Sign in again to {deed} the study.")
