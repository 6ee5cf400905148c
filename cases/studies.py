"""Making a study from a file that has been read and validated, and adding to it."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import key
from cases.chance import stream
from cases.changes import record
from cases.images import strip_image
from cases.importing import AnswerFile, CaseRow
from cases.languages import language_name
from cases.models import Answer, BlindingRun, Case, Study
from cases.protocol import SystemFacts


def digest_of(file: AnswerFile) -> str:
    """The same for the same cases and answers, however the file was laid out or saved."""
    digest = hashlib.sha256()
    for row in sorted((case.label, case.group, case.question) for case in file.cases):
        digest.update(json.dumps(row).encode())
    for row in sorted((answer.case, answer.system, answer.text) for answer in file.answers):
        digest.update(json.dumps(row).encode())
    for case in sorted(file.cases, key=lambda case: case.label):
        if any((material := _material(case)).values()):
            digest.update(json.dumps([case.label, material]).encode())
        for path in case.images:
            digest.update(path.read_bytes())
    return digest.hexdigest()


@transaction.atomic
def create_study(
    protocol: dict[str, Any],
    file: AnswerFile,
    systems: Mapping[str, SystemFacts],
    *,
    slug: str | None = None,
    simulated: bool = False,
    seed: str | None = None,
) -> Study:
    """A draft with its cases and sealed answers.

    The default slug is a number: reviewers see it, and a file's name may well name the systems.
    """
    study = Study.objects.create(
        slug=slug or _next_slug(),
        protocol=protocol,
        simulated=simulated,
        source_digest=digest_of(file) if file.cases else "",
        seed=seed or secrets.token_hex(16),
        bootstrap_seed=secrets.randbelow(2**31),
    )
    store_material(study, file, systems)
    record(study, None, "study.created", cases=len(file.cases), answers=len(file.answers))
    return study


def unknown_part(study: Study, file: AnswerFile) -> AnswerFile:
    """What the study lacks of this file. What it already has must be the same in both."""
    questions = dict(study.cases.values_list("label", "question"))
    for case in file.cases:
        if questions.get(case.label, case.question) != case.question:
            raise Refusal(f"The study has a case {case.label} with another question.")
    _check_material(study, file)
    texts = key.sealed_texts(study, {case.label for case in file.cases})
    for answer in file.answers:
        if texts.get((answer.case, answer.system), answer.text) != answer.text:
            raise Refusal(
                f"The study has another answer by {answer.system} to case {answer.case}. "
                "Give a new version of a system a new name."
            )
    return replace(
        file,
        cases=tuple(case for case in file.cases if case.label not in questions),
        answers=tuple(a for a in file.answers if (a.case, a.system) not in texts),
    )


def _check_material(study: Study, file: AnswerFile) -> None:
    """A file that only adds answers need not repeat it."""
    given = {case.label: _material(case) for case in file.cases}
    for stored in study.cases.values("label", "parts", "guideline", "criteria").iterator():
        if material := given.get(stored["label"]):
            known = _by_name(stored)
            for name, value in _by_name(material).items():
                if value and value != known[name]:
                    raise Refusal(f"The study has a case {stored['label']} with {name}.")


def _by_name(material: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "other facts": [part for part in material["parts"] if part["kind"] == "fact"],
        "other earlier turns": [part for part in material["parts"] if part["kind"] != "fact"],
        "another guideline": material["guideline"],
        "other criteria": material["criteria"],
    }


def _material(row: CaseRow) -> dict[str, Any]:
    """What a case shows beside its question, as it is stored."""
    return {
        "parts": [asdict(part) for part in row.parts],
        "guideline": row.guideline,
        "criteria": [asdict(criterion) for criterion in row.criteria],
    }


def store_material(study: Study, file: AnswerFile, systems: Mapping[str, SystemFacts]) -> None:
    """Store new cases and seal new answers. The caller holds a transaction."""
    _store_cases(study, file)
    cases = dict(study.cases.values_list("label", "pk"))
    # Shuffled, so that not even a database id follows the file's order of systems.
    rows = secrets.SystemRandom().sample(file.answers, len(file.answers))
    answers = Answer.objects.bulk_create((Answer(case_id=cases[row.case]) for row in rows), 500)
    key.seal(study, systems, zip(answers, rows, strict=True))
    BlindingRun.objects.create(study=study)


def _next_slug() -> str:
    """Never a deleted study's, whose old links and scripts would then reach this one."""
    stored = Study.objects.values_list("slug", flat=True)
    gone = AuditEntry.objects.filter(action="study.deleted").values_list("details__slug", flat=True)
    numbered = filter(None, (re.fullmatch(r"study-(\d+)", slug) for slug in (*stored, *gone)))
    return f"study-{max((int(found[1]) for found in numbered), default=0) + 1}"


def _store_cases(study: Study, file: AnswerFile) -> None:
    rows = sorted(file.cases, key=lambda row: row.label)
    earlier = study.cases.count()
    stream(study.seed, "case order", earlier).shuffle(rows)
    cases = Case.objects.bulk_create(
        (_case(study, row, number) for number, row in enumerate(rows, earlier + 1)), batch_size=500
    )
    for case, row in zip(cases, rows, strict=True):
        for number, path in enumerate(row.images, 1):
            try:
                pixels = strip_image(path)
            except Refusal as refusal:
                raise Refusal(f"The image of case {row.label}: {refusal}") from refusal
            case.images.create(number=number, media_type=pixels.media_type, content=pixels.content)


def _case(study: Study, row: CaseRow, number: int) -> Case:
    fields = dict(row.fields)
    reference = fields.pop("reference", "")
    specialty, language = fields.get("required_specialty"), fields.get("required_language")
    return Case(
        study=study,
        label=row.label,
        number=number,
        group=row.group,
        question=row.question,
        fields=fields,
        reference=reference,
        specialty=specialty or fields.get("specialty", ""),
        specialty_required=bool(specialty),
        language=language_name(language or fields.get("language", "")),
        language_required=bool(language),
        institution=fields.get("institution", ""),
        authors=row.authors,
        **_material(row),
    )
