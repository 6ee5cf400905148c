"""The version of the method by which a study's disputes and verdicts were reached."""

import json

from adjudication.method import METHOD_VERSION
from adjudication.models import CatchUp
from cases.models import Record, Study


def method_of_verdicts(study: Study) -> int:
    """A lock keeps the disputes and verdicts as they were."""
    if study.state == Study.State.OPEN:
        return 1 if CatchUp.objects.filter(study=study).exists() else METHOD_VERSION
    lock = study.records.filter(kind=Record.Kind.LOCK).order_by("number").last()
    return int(json.loads(lock.text).get("method_version", 1)) if lock else METHOD_VERSION
