"""Making a study from a file that has been read and validated."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotate.errors import Refusal
from cases import key
from cases.chance import stream
from cases.changes import record
from cases.images import strip_image
from cases.importing import AnswerFile
from cases.models import Answer, BlindingRun, Case, Study


def digest_of(file: AnswerFile) -> str:
    """The same for the same cases and answers, however the file was laid out or saved."""
    digest = hashlib.sha256()
    for row in sorted((case.label, case.group, case.question) for case in file.cases):
        digest.update(json.dumps(row).encode())
    for row in sorted((answer.case, answer.system, answer.text) for answer in file.answers):
        digest.update(json.dumps(row).encode())
    for case in sorted(file.cases, key=lambda case: case.label):
        for path in case.images:
            digest.update(path.read_bytes())
    return digest.hexdigest()


@transaction.atomic
def create_study(
    protocol: dict[str, Any],
    file: AnswerFile,
    guess_options: Mapping[str, str],
    *,
    slug: str | None = None,
    simulated: bool = False,
    seed: str | None = None,
) -> Study:
    """A draft with its cases and sealed answers. `guess_options` gives each system's right guess.

    The default slug is a number: reviewers see it, and a file's name may well name the systems.
    """
    study = Study.objects.create(
        slug=slug or _next_slug(),
        protocol=protocol,
        simulated=simulated,
        source_digest=digest_of(file),
        seed=seed or secrets.token_hex(16),
        bootstrap_seed=secrets.randbelow(2**31),
    )
    cases = _store_cases(study, file)
    # Shuffled, so that not even a database id follows the file's order of systems.
    rows = secrets.SystemRandom().sample(file.answers, len(file.answers))
    answers = Answer.objects.bulk_create((Answer(case=cases[row.case]) for row in rows), 500)
    key.seal(
        study,
        guess_options,
        ((answer, row.system, row.text) for answer, row in zip(answers, rows, strict=True)),
    )
    BlindingRun.objects.create(study=study)
    record(study, None, "study.created", cases=len(cases), answers=len(answers))
    return study


def _next_slug() -> str:
    return f"study-{Study.objects.filter(slug__startswith='study-').count() + 1}"


def _store_cases(study: Study, file: AnswerFile) -> dict[str, Case]:
    rows = sorted(file.cases, key=lambda row: row.label)
    stream(study.seed, "case order").shuffle(rows)
    cases = Case.objects.bulk_create(
        (
            Case(
                study=study,
                label=row.label,
                number=number,
                group=row.group,
                question=row.question,
                fields=row.fields,
            )
            for number, row in enumerate(rows, 1)
        ),
        batch_size=500,
    )
    for case, row in zip(cases, rows, strict=True):
        for number, path in enumerate(row.images, 1):
            try:
                pixels = strip_image(path)
            except Refusal as refusal:
                raise Refusal(f"The image of case {row.label}: {refusal}") from refusal
            case.images.create(number=number, media_type=pixels.media_type, content=pixels.content)
    return {case.label: case for case in cases}
