"""Normalising all of a study's answers and auditing what is left, in steps that can be resumed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain, islice
from typing import Any

from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotate.celery import nudge
from annotate.jobs.job import Job
from annotate.jobs.leases import giving_way, show_progress
from annotate.jobs.subprocesses import computed, is_in_the_server
from cases import key
from cases.blinding.exam_answers import read_options, store_options
from cases.blinding.markers import find_telltales, marker_holds, sample_of, store_telltales
from cases.blinding.versions import blind, options_for, store_version
from cases.importing.splits import HIDDEN
from cases.leak_audit import Sample, audit
from cases.leak_audit.auditing import MIN_CASES
from cases.lineage.checks import check_overlaps
from cases.material.parts import running_text, stored_parts
from cases.models import Answer, BlindingRun, Study
from cases.normalise import Blinded
from cases.protocol import CasesProtocol
from cases.studies.changes import UNLOCKED, changing, record

_BLINDING = Job("blinding")
_CHUNK = 50  # Small enough that reviewers never wait long for the study's lock.
_NORMALISING_SHARE = 60  # of the progress bar; the leak audit has the rest


def request_run(study: Study) -> None:
    """The caller holds the study's lock."""
    nudge("cases.tasks.run_blinding", BlindingRun.objects.create(study=study).pk)


def bears_on_blinding(before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether this change of a stored protocol calls for a run."""
    if before["form"]["show_reasoning"] != after["form"]["show_reasoning"]:
        return True
    return any(before[section] != after[section] for section in ("blinding", "exam"))


def newest_run(study: Study) -> BlindingRun:
    return study.blinding_runs.latest("pk")


def newest_run_id(study: str) -> Subquery:
    """For a query in which `study` is the path to one."""
    runs = BlindingRun.objects.filter(study=OuterRef(study)).order_by("-pk")
    return Subquery(runs.values("pk")[:1])


def unfinished_runs() -> QuerySet[BlindingRun]:
    newest = BlindingRun.objects.values("study").annotate(newest=Max("pk")).values("newest")
    return BlindingRun.objects.filter(pk__in=newest, finished_at=None)


def percent_done(run: BlindingRun) -> int:
    if run.finished_at:
        return 100
    answers = _included_answers(run.study)
    share = answers.filter(blinded_in=run).count() / max(answers.count(), 1)
    return _BLINDING.percent(run.pk) or int(_NORMALISING_SHARE * share)


def finish_run(run_id: int) -> None:
    if unfinished_runs().filter(pk=run_id).exists():
        _BLINDING.run(run_id, _finish)


def _finish(run_id: int) -> None:
    if run := unfinished_runs().filter(pk=run_id).first():
        _normalise(run, lambda done, total: None)
        if run == newest_run(run.study):
            check_overlaps(run.study)
            _audit_leaks(run)


def normalise_answers(
    run: BlindingRun, progress: Callable[[int, int], None] = lambda done, total: None
) -> None:
    """For a command, which cannot count on a worker. The leak audit is left to one."""
    if _included_answers(run.study).exclude(blinded_in=run).exists():
        _BLINDING.run(run.pk, lambda _: _normalise(run, progress), now=True)
        nudge("cases.tasks.run_blinding", run.pk)


def _normalise(run: BlindingRun, progress: Callable[[int, int], None]) -> None:
    options = options_for(run.study)
    answers = _included_answers(run.study)
    total = answers.count()
    originals = key.originals(answers.exclude(blinded_in=run))
    new = set(answers.filter(latest=None).values_list("pk", flat=True))
    sampled = sample_of(originals, new)
    originals = {answer: originals[answer] for answer in sampled} | originals
    results: Iterator[tuple[int, Blinded]]
    results = zip(originals, blind(originals.values(), options), strict=True)
    sample = dict(islice(results, len(sampled)))
    found = find_telltales(run.study, sample, originals, new)
    results = chain(sample.items(), results)
    done = total - len(originals)
    is_exam = bool(CasesProtocol.stored(run.study.protocol).exam.question)
    while blinded := dict(islice(results, _CHUNK)):
        chosen = dict.fromkeys(blinded, "")
        if is_exam:
            chosen = read_options({answer: originals[answer] for answer in blinded})
        with giving_way(), changing(run.study_id) as study:
            # An edit or a rule since we read the originals has started a newer run.
            if study.state not in UNLOCKED or run != newest_run(study):
                return
            store_telltales(study, found)
            found, with_holds = [], marker_holds(study)
            # By id alone: with the study in the query, SQLite would read all of its answers.
            for answer in (
                Answer.objects.filter(pk__in=blinded)
                .exclude(state=Answer.State.EXCLUDED)
                .select_related("latest", "released")
            ):
                original = originals[answer.pk]
                text = with_holds(blinded[answer.pk], original.own.case)
                store_version(answer, text, edited=bool(original.edit))
            Answer.objects.filter(pk__in=blinded).update(blinded_in=run)
            store_options(chosen)
            done += len(blinded)
        progress(done, total)


def catch_up(study: Study, answers: Sequence[Answer], newest: int | None) -> None:
    """Blind these now if the `newest` run has yet to reach them, so that no old text goes out.

    The run still does them again, as it may find a new marker. The caller holds the study's lock.
    """
    behind = {
        answer.pk: answer
        for answer in answers
        if answer.blinded_in_id != newest and answer.state != Answer.State.EXCLUDED
    }
    if not behind:
        return
    originals = key.originals(Answer.objects.filter(pk__in=behind))
    results = blind(originals.values(), options_for(study))
    with_holds = marker_holds(study)
    for (pk, original), blinded in zip(originals.items(), results, strict=True):
        text = with_holds(blinded, original.own.case)
        store_version(behind[pk], text, edited=bool(original.edit))


def _audit_leaks(run: BlindingRun) -> None:
    """Of the texts that reviewers get, with all their turns."""
    released = _included_answers(run.study).exclude(released=None).order_by("case__number", "pk")
    originals = key.originals(released)
    rows = released.values_list("pk", "case__group", "case__split", "released__parts")
    samples = [
        Sample(
            group,
            originals[pk].code,
            running_text(originals[pk].parts) or originals[pk].text,
            running_text(stored_parts(parts)),
            quotable=split != HIDDEN,
        )
        for pk, group, split, parts in rows
        if pk in originals  # The key holder may have released another since.
    ]

    def progress(share: float) -> None:
        show_progress(_NORMALISING_SHARE + (99 - _NORMALISING_SHARE) * share)

    # The classifier's libraries would add 65 MB to the server, for good.
    job = partial(audit, samples) if is_in_the_server() else partial(audit, samples, progress)
    findings = computed(job, is_long=len({sample.case for sample in samples}) >= MIN_CASES)
    with changing(run.study_id) as study:
        if BlindingRun.objects.filter(pk=run.pk, finished_at=None).update(
            leak_audit=asdict(findings), finished_at=timezone.now()
        ):
            record(study, None, "blinding.finished", run=run.pk)


def _included_answers(study: Study) -> QuerySet[Answer]:
    return Answer.objects.filter(case__study=study).exclude(state=Answer.State.EXCLUDED)
