"""Cases to work up may open with the same words, and differ only in their charts."""

import json
from typing import Any

from django.db.models import QuerySet

from annotate.audit.chain import sha256
from cases.importing.runs import first_run_of
from cases.material.chart import Chart
from cases.models import Case, CaseChart


def chart_texts(cases: QuerySet[Case]) -> dict[int, str]:
    """By case. A later run has that of the first."""
    charts = CaseChart.objects.filter(case__study__in=cases.values("study"))
    rows = charts.values_list("case__study", "case__label", "content").iterator(20)
    if not (texts := {(study, label): _text(held) for study, label, held in rows}):
        return {}
    named = cases.values_list("pk", "study", "label")
    return {pk: texts.get((study, first_run_of(label)), "") for pk, study, label in named}


def _text(held: dict[str, Any]) -> str:
    """A record counts as one word, or all the tasks that share it would be alike."""
    chart = Chart.stored(held)
    record = chart.record and sha256(json.dumps(chart.record, sort_keys=True))
    return f"{chart.text} {record}" if record else chart.text
