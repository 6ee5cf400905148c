"""Normalising all of a study's answers and auditing what is left, in steps that can be resumed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from annotate.grouping import grouped
from annotate.jobs.job import Job
from annotate.jobs.leases import giving_way, show_progress
from annotate.jobs.nudging import nudge
from annotate.jobs.subprocesses import computed, is_in_the_server
from cases import key
from cases.blinding.markers import find_telltales, marker_holds, samples_of, store_telltales
from cases.blinding.versions import blind, options_for, store_version
from cases.importing.splits import HIDDEN
from cases.leak_audit.values import Sample
from cases.lineage.checks import check_overlaps
from cases.material.exams.choices import chosen_option
from cases.material.exams.options import ANNULLED, key_of, options_of
from cases.material.parts import running_text, stored_parts
from cases.models import Answer, BlindingRun, Study
from cases.normalise.reasoning import split_reasoning
from cases.normalise.values import Blinded
from cases.protocol import CasesProtocol
from cases.studies.changes import UNLOCKED, changing, record

Progress = Callable[[int, int], None]

_BLINDING = Job("blinding")
_CHUNK = 50  # Small enough that reviewers never wait long for the study's lock.
_SAMPLES_A_TURN = 10  # after which plans and mail get the worker
_NORMALISING_SHARE = 60  # of the progress bar; the leak audit has the rest
NOT_SCORED = "none"  # The question is annulled, so nobody needs to read its answers.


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
    owed = unfinished_runs().filter(pk=run_id)
    if owed.exists() and _BLINDING.run(run_id, _take_a_turn) and owed.exists():
        nudge("cases.tasks.run_blinding", run_id)


def _take_a_turn(run_id: int) -> None:
    if run := unfinished_runs().filter(pk=run_id).first():
        _normalise(run, lambda done, total: None, _SAMPLES_A_TURN)
        left = unreached(run).filter(case__study__state__in=UNLOCKED)
        if run == newest_run(run.study) and not left.exists():
            check_overlaps(run.study)
            _audit_leaks(run)


def normalise_answers(
    run: BlindingRun, progress: Progress = lambda done, total: None, *, samples: int | None = None
) -> None:
    """For a command, which cannot count on a worker. With `samples`, only the next so many."""
    if unreached(run).exists():
        _BLINDING.run(run.pk, lambda _: _normalise(run, progress, samples), now=True)
        nudge("cases.tasks.run_blinding", run.pk)  # for the rest, and the leak audit


def unreached(run: BlindingRun) -> QuerySet[Answer]:
    """In the order of their cases, which is the order in which batches take them."""
    return _included_answers(run.study).exclude(blinded_in=run).order_by("case__number", "pk")


def _normalise(run: BlindingRun, progress: Progress, most_samples: int | None) -> None:
    while _take_samples(run, progress, most_samples):
        pass


def _take_samples(run: BlindingRun, progress: Progress, most: int | None) -> bool:
    """No text is stored until its sample has been searched for markers. True to begin again."""
    answers = unreached(run)
    rows = {pk: rest for pk, *rest in answers.values_list("pk", "case__number", "latest")}
    new, systems = {pk for pk in rows if rows[pk][1] is None}, key.codes_of(answers)
    samples = samples_of({pk: (systems[pk], pk in new) for pk in rows if pk in systems})[:most]
    last_case = max((rows[sample[-1]][0] for sample in samples), default=0)
    originals = key.originals(answers.filter(case__number__lte=last_case))
    order = [pk for sample in samples for pk in sample if pk in originals]
    texts = blind([originals[pk] for pk in order], options_for(run.study))
    results, done = zip(order, texts, strict=True), 0
    is_exam = bool(CasesProtocol.stored(run.study.protocol).exam.question)
    for size in map(len, samples):
        sample = dict(islice(results, size))
        found, left = find_telltales(run.study, sample, originals, new), iter(sample.items())
        while chunk := dict(islice(left, _CHUNK)):
            chosen = dict.fromkeys(chunk, "")
            if is_exam:
                chosen = read_options({pk: originals[pk] for pk in chunk})
            with giving_way(), changing(run.study_id) as study:
                # An edit or a rule since we read the originals has started a newer run.
                if study.state not in UNLOCKED or run != newest_run(study):
                    return False
                # Whatever is done already must meet a new marker too, and `catch_up` sees to it.
                blinded = Answer.objects.filter(blinded_in=run)
                if store_telltales(study, found) and blinded.update(blinded_in=None):
                    return True
                _store(run, study, chunk, originals)
                store_options(chosen)
            found, done = [], done + len(chunk)
            progress(done, len(order))
    return False


def _store(
    run: BlindingRun, study: Study, texts: dict[int, Blinded], originals: dict[int, key.Original]
) -> None:
    # By id alone: with the study in the query, SQLite would read all of its answers.
    answers, with_holds = Answer.objects.filter(pk__in=texts), marker_holds(study)
    for answer in answers.exclude(state=Answer.State.EXCLUDED).select_related("latest", "released"):
        original = originals[answer.pk]
        text = with_holds(texts[answer.pk], original.own.case)
        store_version(answer, text, edited=bool(original.edit))
    answers.update(blinded_in=run)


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
    from cases.leak_audit.auditing import MIN_CASES, audit  # NumPy would slow every command.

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


def read_options(originals: Mapping[int, key.Original]) -> dict[int, str]:
    """From the originals, since blinding must not change a score. Empty if a reviewer must say."""
    keys = Answer.objects.filter(pk__in=originals).values_list("pk", "case__reference")
    return {answer: _option(originals[answer], reference) for answer, reference in keys}


def store_options(options: Mapping[int, str]) -> None:
    """The caller holds the study's lock."""
    for option, answers in grouped((option, pk) for pk, option in options.items()).items():
        Answer.objects.filter(pk__in=answers).update(chosen=option)


def _option(original: key.Original, reference: str) -> str:
    options = options_of(original.question, reference)
    split = split_reasoning(original.parts[-1].markdown if original.parts else original.text)
    chosen = None if split.unclosed else chosen_option(split.final, options)
    return chosen or NOT_SCORED * (key_of(reference, options) == ANNULLED)
