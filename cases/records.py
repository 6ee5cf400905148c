"""The records of a study: short documents whose digests can be deposited with someone else."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from annotate.audit.chain import sha256
from annotate.audit.trail import head_of
from annotate.errors import NotFound
from cases import access, key
from cases.models import Member, Record, Study
from cases.studies.changes import record

FORMAT_VERSION = 1


def make_record(
    study: Study,
    actor: Member | None,
    kind: Record.Kind,
    public: Mapping[str, Any],
    sealed: Mapping[str, Any] | None = None,
) -> Record:
    """It shows `public`, and commits to the key and `sealed`. The caller holds the study's lock."""
    number, now, (length, head) = study.records.count() + 1, timezone.now(), head_of(study.pk)
    document = {
        "format_version": FORMAT_VERSION,
        "number": number,
        "kind": kind,
        "study": study.slug,
        "simulated": study.simulated,
        "made_at": now.isoformat(timespec="seconds"),
        "trail": {"length": length, "head": head},
        "commitment": key.commit(study, number, sealed or {}),
        **public,
    }
    text = json.dumps(document, ensure_ascii=False, indent=1) + "\n"
    record(study, actor, "record.made", record=number, digest=(digest := sha256(text)))
    return study.records.create(number=number, kind=kind, made_at=now, text=text, digest=digest)


def record_numbered(study: Study, actor: Member | None, number: int) -> Record:
    access.require(actor, access.reads_reports, study)
    if (found := study.records.filter(number=number).first()) is None:
        raise NotFound(f"{study.slug} has no record {number}.")
    record(study, actor, "export.made", format=f"record {number}")
    return found
