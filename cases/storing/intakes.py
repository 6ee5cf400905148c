"""Storing cases and answers out of sight, in short transactions, and publishing them at once.

SQLite has one writer, and reviewers must not wait for an import.
"""

import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import Exists, Max, OuterRef, Subquery

from annotate.db.bulk import insert, lots_to_delete
from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.jobs.job import Job
from annotate.jobs.leases import Lost, giving_way
from cases import key
from cases.importing.splits import inherited
from cases.importing.variants import lineage_of
from cases.material.answer_file import AnswerFile, CaseRow
from cases.material.languages import language_name
from cases.models import Answer, Case, CaseChart, CaseImage, Intake, Study
from cases.protocol import SystemFacts
from cases.storing.images import Pixels, pixels_of
from cases.studies.chance import stream
from cases.studies.changes import changing
from cases.tables.cells import is_placeholder
from cases.tables.table import tidy_name

_ROWS_AT_ONCE = 1_000
_CHARACTERS_AT_ONCE = 2_000_000
_INTAKE = Job("intake", lasts=timedelta(minutes=2))
_SOURCE_FIELDS = ("case_source", "source", "fuente", "fonte", "origen", "origem", "dataset")
_VERSION_FIELDS = ("case_version", "version", "versión", "versão", "versao")
_JSON_COLUMNS = ("authors", "fields", "parts", "criteria")
_Row = TypeVar("_Row")
_LABELS_AT_ONCE = 500


@contextmanager
def taking_in(study: Study) -> Iterator[Intake]:
    """Only a study's newest intake can be filled and published."""
    with changing(study.pk):
        intake = _begin(study)
        holder = _INTAKE.take(intake.pk)
    assert holder
    try:
        with _INTAKE.doing(holder):
            yield intake
    except Lost as lost:
        if lost.args != (holder,):
            raise
        raise Refusal(
            "The study's cases were changed during this import. Nothing was added."
        ) from None


def _begin(study: Study) -> Intake:
    _INTAKE.revoke(*study.intakes.values_list("pk", flat=True))
    return study.intakes.create()


def fill(intake: Intake, new: AnswerFile, systems: Mapping[str, SystemFacts]) -> None:
    """Store what the study lacks."""
    study = intake.study
    numbers = dict(study.cases.values_list("label", "number"))
    rows = sorted(new.cases, key=lambda row: row.label)
    stream(study.seed, "case order", len(numbers)).shuffle(rows)
    rows.sort(key=lambda row: -lineage_of(row.label).masking)  # Batches take the sparsest first.
    cases = [_case(row, number) for number, row in enumerate(rows, len(numbers) + 1)]
    # An answer to a case that the study has would be seen at once, so it waits on a stand-in.
    known = sorted({answer.case for answer in new.answers} & numbers.keys())
    cases += [_case(CaseRow(label, "", "", {}, ()), numbers[label]) for label in known]
    for some in _lots(cases, _case_size):
        with giving_way():
            insert(Case, ["intake", *some[0]], [(intake.pk, *case.values()) for case in some])
    ids = dict(intake.cases.values_list("label", "pk"))
    charts = [
        (ids[r.label], json.dumps(asdict(r.chart))) for r in rows if r.chart and not r.variant_of
    ]
    for held in _lots(charts, lambda chart: len(chart[1])):
        with giving_way():
            insert(CaseChart, ("case", "content"), held)
    shown = CaseImage.objects.filter(case__study=study).order_by("number")
    with_images = set(shown.values_list("case__label", flat=True))
    for row in rows:
        images: Iterable[Pixels] = pixels_of(row)
        if not row.images and row.variant_of in with_images:  # a later run of a stored case
            stored = shown.filter(case__label=row.variant_of)
            images = [Pixels(image.media_type, bytes(image.content)) for image in stored]
        for number, pixels in enumerate(images, 1):
            with giving_way():
                CaseImage.objects.create(case_id=ids[row.label], number=number, **asdict(pixels))
    with giving_way():
        sealed = key.seal_systems(intake, systems)
    # Shuffled, so that not even a database id follows the file's order of systems.
    shuffled = secrets.SystemRandom().sample(new.answers, len(new.answers))
    for lot in _lots(shuffled, lambda answer: len(answer.text)):
        with giving_way():
            answers = _new_answers([ids[answer.case] for answer in lot])
            key.seal_answers(sealed, zip(answers, lot, strict=True))


def _new_answers(cases: list[int]) -> list[int]:
    """Their ids, in this order: ids only grow, and nobody else can reach these cases."""
    last = Answer.objects.aggregate(last=Max("pk"))["last"] or 0
    insert(Answer, ("case", "state"), [(case, Answer.State.SEALED.value) for case in cases])
    ours, since = set(cases), Answer.objects.filter(pk__gt=last).order_by("pk")
    return [answer for answer, case in since.values_list("pk", "case") if case in ours]


def publish(intake: Intake) -> None:
    """The caller holds the study's lock."""
    twins = Case.objects.filter(study=intake.study_id)
    is_stand_in = Exists(twins.filter(number=OuterRef("number")))
    number = Case.objects.filter(pk=OuterRef(OuterRef("case"))).values("number")
    Answer.objects.filter(case__in=intake.cases.filter(is_stand_in)).update(
        case=Subquery(twins.filter(number=Subquery(number)).values("pk"))
    )
    intake.cases.exclude(is_stand_in).update(study=intake.study_id, intake=None)
    pass_splits_down(intake.study_id)
    key.publish_systems(intake)


def withdraw_all(study: Study) -> None:
    """Take every case, answer and system out of a draft. The caller holds its lock."""
    intake = _begin(study)
    study.cases.update(study=None, intake=intake)
    key.withdraw_systems(intake)
    study.markers.all().delete()


def remove_leftovers() -> None:
    """Whatever was withdrawn, or never published."""
    for intake in list(Intake.objects.values_list("pk", flat=True)):
        _INTAKE.run(intake, _remove)


def _remove(intake: int) -> None:
    for rows, at_once in (
        (Answer.objects.filter(case__intake=intake), 200),
        (CaseImage.objects.filter(case__intake=intake), 1),
        (Case.objects.filter(intake=intake), 200),
        (Intake.objects.filter(pk=intake), 1),
    ):
        for lot in lots_to_delete(rows, at_once):
            with giving_way():
                lot.delete()


def material_of(row: CaseRow) -> dict[str, Any]:
    """What a case shows beside its question, as it is stored."""
    return {
        "parts": [asdict(part) for part in row.parts],
        "guideline": row.guideline,
        "criteria": [asdict(criterion) for criterion in row.criteria],
    }


def columns_for(given: Mapping[str, str]) -> dict[str, Any]:
    """A case's fields, as they are stored."""
    fields = dict(given)
    reference = fields.pop("reference", "")
    specialty, language = fields.get("required_specialty"), fields.get("required_language")
    return {
        "fields": fields,
        "reference": reference,
        "specialty": specialty or fields.get("specialty", ""),
        "specialty_required": bool(specialty),
        "language": language_name(language or fields.get("language", "")),
        "language_required": bool(language),
        "institution": fields.get("institution", ""),
        "split": fields.get("split", ""),
        "source": _first_of(fields, _SOURCE_FIELDS),
        "version": _first_of(fields, _VERSION_FIELDS),
    }


def _first_of(fields: Mapping[str, str], names: Iterable[str]) -> str:
    given = (fields[name] for name in names if name in fields)
    return next((tidy_name(value) for value in given if not is_placeholder(value)), "")


def _case_size(case: Mapping[str, Any]) -> int:
    """Its many columns cost as much as a text."""
    return 2_000 + sum(len(case[name]) for name in ("question", "guideline", "parts"))


def _lots(rows: Iterable[_Row], size: Callable[[_Row], int]) -> Iterator[list[_Row]]:
    lot: list[_Row] = []
    characters = 0
    for row in rows:
        lot.append(row)
        characters += size(row)
        if len(lot) == _ROWS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
            yield lot
            lot, characters = [], 0
    if lot:
        yield lot


def _case(row: CaseRow, number: int) -> dict[str, Any]:
    """Its columns, with JSON as text."""
    columns = {name: getattr(row, name) for name in ("label", "group", "patient", "question")}
    columns |= {"number": number, "masking": lineage_of(row.label).masking, "authors": row.authors}
    columns |= columns_for(row.fields) | material_of(row)
    return columns | {name: json.dumps(columns[name]) for name in _JSON_COLUMNS}


def pass_splits_down(study_id: int) -> None:
    """A variant or run may come in another file than its case. The caller holds the lock."""
    cases = Case.objects.filter(study=study_id)
    if not cases.exclude(split="").exists():
        return
    stored = dict(cases.values_list("label", "split"))
    due = inherited(stored).items()
    changed = grouped((split, label) for label, split in due if split != stored[label])
    for split, labels in changed.items():
        for start in range(0, len(labels), _LABELS_AT_ONCE):
            cases.filter(label__in=labels[start : start + _LABELS_AT_ONCE]).update(split=split)
