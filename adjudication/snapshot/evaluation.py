"""The tables that only some kinds of evaluation need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from django.db.models import Count, QuerySet

from adjudication.models import Judge
from adjudication.snapshot import tables
from annotate.audit.models import AuditEntry
from cases import key
from cases.material.answer_file import Origin
from cases.material.exams.options import key_of, options_of
from cases.material.parts import EXAMINATION, SEARCH_LABEL, WRITE_LABEL, Part
from cases.models import Answer, Study
from reviews.encounters.prices import PricedTests
from reviews.protocol.document import Protocol


@dataclass(frozen=True)
class Names:
    """What the snapshot calls each database id."""

    answers: dict[int, str]
    cases: dict[int, str]
    groups: dict[int, str]  # by case


def plan_of(protocol: Protocol) -> tables.AnalysisPlan:
    return tables.AnalysisPlan(
        **protocol.analysis.model_dump(),
        case_fields=protocol.form.case_fields,
        is_exam=bool(protocol.exam.question),
    )


def with_evaluation_tables(
    snapshot: tables.Snapshot, study: Study, disclosure: key.Disclosure, names: Names
) -> tables.Snapshot:
    """For an unblinded study. The answers that it names are added to `names`."""
    protocol = Protocol.stored(study.protocol)
    answers = Answer.objects.filter(case__study=study).order_by("pk")
    others: dict[int, tables.OtherAnswerRow] = {}
    collected = snapshot.study.answers_collected
    has_terms = protocol.design and protocol.design.margin  # They cover unreviewed answers too.
    if protocol.exam.question or collected or has_terms or study.judges.exists():
        others = dict(_others(answers, disclosure, names))
        names.answers.update({pk: row.answer for pk, row in others.items()})
    measures = disclosure.measures(answers)
    origins = tuple(_origins(disclosure.origins(answers), names)) if collected else ()
    led = {row.answer for row in origins if row.origin.encounter}
    originals = disclosure.originals(answers) if led else {}
    encounters = {pk: originals[pk][1] for pk, name in names.answers.items() if name in led}
    return replace(
        snapshot,
        systems=tuple(
            tables.SystemRow(
                name, f.kind, f.cutoff, f.version, f.prompt, f.temperature, f.tools, f.date
            )
            for name, f in disclosure.facts().items()
        ),
        other_answers=tuple(others.values()),
        measures=tuple(
            tables.MeasureRow(name, *measure)
            for answer, name in names.answers.items()
            for measure in sorted(measures[answer].items())
        ),
        origins=origins,
        work_ups=tuple(_work_ups(answers, names, protocol, encounters)),
        exam=_exam(study, answers, names, protocol) if protocol.exam.question else None,
        judges=tuple(_judges(snapshot, study, names)),
    )


def _others(
    answers: QuerySet[Answer], disclosure: key.Disclosure, names: Names
) -> Iterator[tuple[int, tables.OtherAnswerRow]]:
    kept = answers.exclude(state=Answer.State.EXCLUDED).values_list("pk", "case", "latest__words")
    systems = disclosure.systems(answers)
    rest = (row for row in kept if row[0] not in names.answers)
    for number, (pk, case, words) in enumerate(rest, len(names.answers) + 1):
        where = names.cases[case], names.groups[case]
        yield pk, tables.OtherAnswerRow(f"answer-{number}", *where, systems[pk], words or 0)


def _origins(stored: dict[int, dict[str, Any]], names: Names) -> Iterator[tables.OriginRow]:
    for answer, name in names.answers.items():
        if origin := stored[answer]:
            yield tables.OriginRow(name, Origin.stored(origin))


def _work_ups(
    answers: QuerySet[Answer],
    names: Names,
    protocol: Protocol,
    encounters: Mapping[int, Sequence[Part]],
) -> Iterator[tables.WorkUpRow]:
    if not (protocol.form.needs_steps or protocol.analysis.prices):
        return
    priced = PricedTests(protocol.analysis.prices.tests if protocol.analysis.prices else ())
    for answer, parts in answers.values_list("pk", "released__parts").iterator():
        if answer in encounters:
            yield from _ordered(names.answers[answer], encounters[answer], priced)
            continue
        for part in parts if parts and answer in names.answers else ():
            name, kind = names.answers[answer], part["kind"]
            if kind == "result":
                yield tables.WorkUpRow(name, kind, (), part["status"] == "simulated")
            elif kind == "test":
                called = tuple(filter(None, (part["label"], part["markdown"])))
                yield tables.WorkUpRow(name, kind, called, False)


def _ordered(answer: str, parts: Sequence[Part], priced: PricedTests) -> Iterator[tables.WorkUpRow]:
    """From an encounter's original, since no rule or edit of the blinding changes what it cost."""
    for test, result in pairwise(parts):
        if test.kind != "test" or test.status or test.label in (SEARCH_LABEL, WRITE_LABEL):
            continue
        name = test.markdown or test.label
        listed = priced.listed_as(name)
        is_free = test.label == EXAMINATION and not listed
        yield tables.WorkUpRow(answer, "test", (listed or name,), False, 0 if is_free else None)
        if result.status != "unobtainable":  # which is no result
            yield tables.WorkUpRow(answer, "result", (), result.status == "simulated")


def exam_cases(study: Study) -> dict[str, Any]:
    cases = study.cases.order_by("number")
    given = cases.values_list("label", "question", "reference")
    asked = [(label, reference, options_of(text, reference)) for label, text, reference in given]
    return {
        "keys": {label: key_of(reference, options) or "" for label, reference, options in asked},
        "by_word": {label: words for label, _, options in asked if (words := options.by_word())},
        "with_images": tuple(cases.exclude(images=None).values_list("label", flat=True)),
    }


def _exam(study: Study, answers: QuerySet[Answer], names: Names, protocol: Protocol) -> tables.Exam:
    plain = answers.exclude(chosen="").values_list("pk", "chosen")
    chosen = {names.answers[pk]: option for pk, option in plain if pk in names.answers}
    return tables.Exam(rule=protocol.exam.model_dump(), chosen=chosen, **exam_cases(study))


def judge_settings(judge: Judge) -> dict[str, Any]:
    frozen = "name", "version", "prompt", "temperature", "rubric_version", "own_system", "pass_from"
    returned = set(judge.verdicts.exclude(version="").values_list("version", flat=True))
    return {name: getattr(judge, name) for name in frozen} | {
        "versions_returned": tuple(sorted(returned))
    }


def _judges(snapshot: tables.Snapshot, study: Study, names: Names) -> Iterator[tables.JudgeRow]:
    named = names.answers
    for judge in study.judges.all():
        rows = judge.verdicts.order_by("pk").values_list("answer_1", "answer_2", "value")
        verdicts = tuple(
            (named[one], named[two] if two else None, value)
            for one, two, value in rows
            if one in named and (two is None or two in named)
        )
        doubt = _sample_in_doubt(snapshot, study)
        yield tables.JudgeRow(verdicts=verdicts, sample_in_doubt=doubt, **judge_settings(judge))


def _sample_in_doubt(snapshot: tables.Snapshot, study: Study) -> str:
    """Batches follow a random order of the cases, so the first few are a random sample."""
    additions = AuditEntry.objects.filter(study_id=study.pk, action="answers.added")
    sizes = study.cases.values("group").annotate(size=Count("pk")).values_list("size", flat=True)
    doubts = {
        "larger groups of cases were more likely to be drawn": len(set(sizes)) > 1,
        "cases with a held answer could not be drawn": snapshot.study.answers_held > 0,
        "some ratings were collected elsewhere": any(row.imported for row in snapshot.reviews),
        "answers were added after the launch": additions.filter(at__gt=study.launched_at).exists(),
        "batches took the sparsest levels first": study.cases.filter(masking__gt=0).exists(),
        "some of the sample has no verdict": any(
            item.state in ("waiting", "disputed") for item in snapshot.items
        ),
    }
    return "; ".join(doubt for doubt, holds in doubts.items() if holds)
