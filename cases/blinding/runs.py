"""Normalising all of a study's answers and auditing what is left, in steps that can be resumed."""

from collections.abc import Callable
from dataclasses import asdict

from django.db.models import Max, QuerySet
from django.utils import timezone

from annotate.celery import nudge
from cases import key
from cases.blinding.versions import blind, options_for, store_version
from cases.changes import UNLOCKED, changing, record
from cases.leak_audit import Sample, audit
from cases.models import Answer, BlindingRun, Study

_CHUNK = 50  # Small enough that reviewers never wait long for the study's lock.
_NORMALISING_SHARE = 60  # of the progress bar; the leak audit has the rest


def request_run(study: Study) -> None:
    """The caller holds the study's lock."""
    nudge("cases.tasks.run_blinding", BlindingRun.objects.create(study=study).pk)


def newest_run(study: Study) -> BlindingRun:
    return study.blinding_runs.latest("pk")


def unfinished_runs() -> QuerySet[BlindingRun]:
    newest = BlindingRun.objects.values("study").annotate(newest=Max("pk")).values("newest")
    return BlindingRun.objects.filter(pk__in=newest, finished_at=None)


def finish_run(run_id: int) -> None:
    if run := unfinished_runs().filter(pk=run_id).first():
        normalise_answers(run)
        if run == newest_run(run.study):
            _audit_leaks(run)


def normalise_answers(
    run: BlindingRun, progress: Callable[[int, int], None] = lambda done, total: None
) -> None:
    options = options_for(run.study)
    answers = _included_answers(run.study).select_related("latest", "released")
    total = answers.count()
    pending = list(answers.exclude(blinded_in=run).values_list("pk", flat=True))
    for start in range(0, len(pending), _CHUNK):
        ids = pending[start : start + _CHUNK]
        originals = key.originals(run.study, ids)
        blinded = {pk: blind(original, options) for pk, original in originals.items()}
        with changing(run.study_id) as study:
            # An edit or a rule since we read the originals has started a newer run.
            if study.state not in UNLOCKED or run != newest_run(study):
                return
            for answer in answers.filter(pk__in=ids):
                store_version(answer, blinded[answer.pk], edited=bool(originals[answer.pk].edit))
            Answer.objects.filter(pk__in=ids).update(blinded_in=run)
            done = total - len(pending) + start + len(ids)
            _show_progress(run, _NORMALISING_SHARE * done / total)
        progress(done, total)


def _audit_leaks(run: BlindingRun) -> None:
    answers = _included_answers(run.study).exclude(latest=None).order_by("case__number", "pk")
    rows = list(answers.values_list("pk", "case__group", "latest__parts"))
    samples = []
    for start in range(0, len(rows), 500):
        chunk = rows[start : start + 500]
        originals = key.originals(run.study, [pk for pk, _, _ in chunk])
        for pk, group, parts in chunk:
            blinded = "\n\n".join(part["markdown"] for part in parts)
            samples.append(Sample(group, originals[pk].code, originals[pk].text, blinded))
    findings = audit(
        samples,
        lambda share: _show_progress(run, _NORMALISING_SHARE + (99 - _NORMALISING_SHARE) * share),
    )
    with changing(run.study_id) as study:
        if BlindingRun.objects.filter(pk=run.pk, finished_at=None).update(
            leak_audit=asdict(findings), percent_done=100, finished_at=timezone.now()
        ):
            record(study, None, "blinding.finished", run=run.pk)


def _included_answers(study: Study) -> QuerySet[Answer]:
    return Answer.objects.filter(case__study=study).exclude(state=Answer.State.EXCLUDED)


def _show_progress(run: BlindingRun, percent: float) -> None:
    BlindingRun.objects.filter(pk=run.pk, percent_done__lt=int(percent)).update(
        percent_done=int(percent)
    )
