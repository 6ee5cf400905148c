"""A study's cases, as far as it takes to recognise one in another place."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from annotate.audit.chain import sha256
from cases.lineage.overlaps import CaseToCheck
from cases.models import CaseImage, Study


def entries_of(study: Study) -> Iterator[CaseToCheck]:
    """The text is all that the case says: "What is the diagnosis?" follows many different facts."""
    # Every image is encoded again on import, so the same pixels give the same bytes.
    pictures: dict[int, str] = defaultdict(str)
    images = CaseImage.objects.filter(case__study=study).order_by("case", "number")
    for case, content in images.values_list("case", "content").iterator(20):
        pictures[case] += hashlib.sha256(content).hexdigest()
    columns = ("pk", "label", "patient", "split", "parts", "question")
    rows = study.cases.order_by("label").values_list(*columns)
    for pk, label, patient, split, parts, question in rows.iterator():
        said = [text for part in parts for text in (part["label"], part["markdown"]) if text]
        yield CaseToCheck(label, patient, split, "\n".join((*said, question)), pictures.get(pk, ""))


def content_digests(study: Study) -> dict[str, str]:
    """By label. Equal for cases with the same words and images, whatever their ids."""
    return {e.label: sha256(" ".join((*e.text.split(), "|", e.images))) for e in entries_of(study)}
