"""Looking for overlaps in the background, and what each member may read of the result."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from django.db.models import Count, Max, Q, QuerySet

from annotate.audit.chain import sha256
from annotate.jobs.subprocesses import computed
from annotate.wording import counted
from cases import access
from cases.importing.splits import HIDDEN
from cases.lineage.charts import chart_texts
from cases.lineage.overlaps import CaseToCheck, Overlap, find_overlaps, summary
from cases.models import CaseImage, Member, OverlapCheck, Study
from cases.studies.changes import changing, record

_MANY_CASES = 2_000


def check_overlaps(study: Study) -> None:
    """For a task or a command, never for a page. It does nothing if the cases are as they were."""
    state = _state_of(study)
    if OverlapCheck.objects.filter(study=study, cases=state).exists():
        return
    entries = list(entries_of(study))
    found = computed(partial(find_overlaps, entries), is_long=len(entries) >= _MANY_CASES)
    counts = summary(found)
    result = {"cases": state, "summary": counts, "overlaps": [*map(asdict, found)]}
    with changing(study.pk):
        if state != _state_of(study):
            return
        before = OverlapCheck.objects.filter(study=study).values_list("summary", flat=True).first()
        OverlapCheck.objects.update_or_create(study=study, defaults=result)
        if counts != (before or []):  # The report takes them from the trail, which can be verified.
            across = any(overlap.across_splits for overlap in found)
            record(study, None, "case.overlaps_found", overlaps=counts, across_splits=across)


def overlap_counts(study: Study) -> list[str]:
    return _current(study).values_list("summary", flat=True).first() or []


def lineage_advice(study: Study) -> list[str]:
    """Counts alone, which anyone who sees the checklist may read."""
    advice = overlap_counts(study)
    blank = study.cases.filter(split="").count()
    if blank and study.cases.exclude(split="").exists():
        advice.append(f"With no split, and so not hidden: {counted(blank, 'case')}.")
    return advice


def list_overlaps(study: Study, actor: Member | None) -> list[Overlap] | None:
    """None until the present cases have been checked."""
    access.require(actor, access.holds_key, study)
    check = _current(study).first()
    return [Overlap(**overlap) for overlap in check.overlaps] if check else None


def _current(study: Study) -> QuerySet[OverlapCheck]:
    return OverlapCheck.objects.filter(study=study, cases=_state_of(study))


def _state_of(study: Study) -> str:
    """Cases only come, go, or gain a split, and an id is never used twice."""
    counts = study.cases.aggregate(
        cases=Count("pk"),
        last=Max("pk"),
        blank=Count("pk", filter=Q(split="")),
        hidden=Count("pk", filter=Q(split=HIDDEN)),
    )
    return " ".join(map(str, counts.values()))


def entries_of(study: Study) -> Iterator[CaseToCheck]:
    """The text is all that the case says: "What is the diagnosis?" follows many different facts."""
    # Every image is encoded again on import, so the same pixels give the same bytes.
    pictures: dict[int, str] = defaultdict(str)
    images = CaseImage.objects.filter(case__study=study).order_by("case", "number")
    for case, content in images.values_list("case", "content").iterator(20):
        pictures[case] += hashlib.sha256(content).hexdigest()
    columns = ("pk", "label", "patient", "split", "parts", "question")
    rows = study.cases.order_by("label").values_list(*columns)
    charts = chart_texts(study.cases.all())
    for pk, label, patient, split, parts, question in rows.iterator():
        said = [text for part in parts for text in (part["label"], part["markdown"]) if text]
        said += [question, *filter(None, [charts.get(pk)])]
        yield CaseToCheck(label, patient, split, "\n".join(said), pictures.get(pk, ""))


def content_digests(study: Study) -> dict[str, str]:
    """By label. Equal for cases with the same words and images, whatever their ids."""
    return {e.label: sha256(" ".join((*e.text.split(), "|", e.images))) for e in entries_of(study)}
