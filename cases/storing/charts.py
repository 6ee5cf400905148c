from cases.material.chart import Chart
from cases.models import CaseChart, Study


def charts_by_label(study: Study) -> dict[str, Chart]:
    rows = CaseChart.objects.filter(case__study=study).values_list("case__label", "content")
    return {label: Chart.stored(content) for label, content in rows.iterator(20)}
