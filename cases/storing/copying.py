"""Giving an empty draft the cases of another study, and its rules for blinding."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from annotate.jobs.leases import giving_way
from cases.models import BlindingRule, CaseChart, CaseImage, Study
from cases.storing import intakes
from cases.studies.changes import changing

_AT_ONCE = 200


def copy_cases(source: Study, draft: Study) -> dict[int, int]:
    """Returns each copy's id by its original's."""
    originals = dict(source.cases.values_list("pk", "label"))
    with intakes.taking_in(draft) as intake:
        _copy(source.cases.all(), _AT_ONCE, study_id=None, intake_id=intake.pk)
        by_label = dict(intake.cases.values_list("label", "pk"))
        copies = {pk: by_label[label] for pk, label in originals.items()}
        copy_with_cases(CaseChart.objects.filter(case__study=source), copies, 20)
        copy_with_cases(CaseImage.objects.filter(case__study=source), copies, 1)
        with changing(draft.pk):
            intakes.publish(intake)
            _copy(BlindingRule.objects.filter(study=source), _AT_ONCE, study_id=draft.pk)
    return copies


def copy_with_cases(
    rows: QuerySet[Any], copies: Mapping[int, int], at_once: int = _AT_ONCE
) -> None:
    """Rows that each belong to a case."""
    _copy(rows, at_once, copies)


def _copy(
    rows: QuerySet[Any], at_once: int, cases: Mapping[int, int] | None = None, **changed: object
) -> None:
    ids = list(rows.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), at_once):
        lot = list(rows.filter(pk__in=ids[start : start + at_once]).order_by("pk").values())
        for row in lot:
            row.pop("id", None)
            row |= changed | ({"case_id": cases[row["case_id"]]} if cases else {})
        with giving_way():
            rows.model.objects.bulk_create(rows.model(**row) for row in lot)
