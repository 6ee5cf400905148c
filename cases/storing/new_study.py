"""Making a study from a file that has been read and validated, and knowing the file again."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from django.db import transaction

from annotate.audit.models import AuditEntry
from cases.material.answer_file import AnswerFile
from cases.models import BlindingRun, Study
from cases.protocol import SystemFacts
from cases.storing import intakes
from cases.studies.changes import record


def digest_of(file: AnswerFile, earlier: str = "") -> str:
    """The same for the same cases and answers, however they were laid out or saved.

    It is a sum, so that a draft filled from several files gets the digest of them all.
    """
    total = int(earlier or "0", 16)
    for row in _contents(file):
        total += int.from_bytes(hashlib.sha256(json.dumps(row).encode()).digest())
    return f"{total % 2**256:064x}" if total else ""


def _contents(file: AnswerFile) -> Iterator[tuple[Any, ...]]:
    for case in file.cases:
        images = [hashlib.sha256(path.read_bytes()).hexdigest() for path in case.images]
        # With its split, or `annotate start` would resume a study in which the case is not hidden.
        split = filter(None, [case.fields.get("split")])
        chart = [case.chart.digest] if case.chart and not case.variant_of else []
        material = intakes.material_of(case)
        yield case.label, case.group, case.question, material, images, *split, *chart
    for answer in file.answers:
        yield answer.case, answer.system, answer.text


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
        source_digest=digest_of(file),
        seed=seed or secrets.token_hex(16),
        bootstrap_seed=secrets.randbelow(2**31),
    )
    if file.cases:
        intake = study.intakes.create()  # It needs no lease: this transaction hides it.
        intakes.fill(intake, file, systems)
        intakes.publish(intake)
    BlindingRun.objects.create(study=study)
    record(study, None, "study.created", cases=len(file.cases), answers=len(file.answers))
    return study


def _next_slug() -> str:
    """Never a deleted study's, whose old links and scripts would then reach this one."""
    stored = Study.objects.values_list("slug", flat=True)
    gone = AuditEntry.objects.filter(action="study.deleted").values_list("details__slug", flat=True)
    numbered = filter(None, (re.fullmatch(r"study-(\d+)", slug) for slug in (*stored, *gone)))
    return f"study-{max((int(found[1]) for found in numbered), default=0) + 1}"
