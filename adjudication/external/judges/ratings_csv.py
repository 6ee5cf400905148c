"""All that the study's own judges said on its form, as a CSV file."""

from collections.abc import Iterator

from adjudication.exports.csv_lines import csv_lines
from adjudication.models import JudgeVerdict
from annotate.errors import Refusal
from cases import key
from cases.models import Answer, Member, Study

FORMAT_VERSION = 1
_COLUMNS = (
    *("format_version", "judge", "version", "case", "system_1", "system_2", "verdict"),
    *("question", "target", "value"),
)


def judge_rating_lines(study: Study, actor: Member | None) -> Iterator[str]:
    """A verdict with no ratings has one row. System 1 is the one that the judge saw first."""
    disclosure = key.disclose_for_results(study, actor)
    if disclosure.shown != "names":
        raise Refusal("A judge's ratings name cases and systems, so they come after unblinding.")
    systems = disclosure.systems(Answer.objects.filter(case__study=study))
    verdicts = JudgeVerdict.objects.filter(judge__study=study).order_by("pk")
    judged = "judge__name", "version", "answer_1__case__label"
    stored = verdicts.values_list(*judged, "answer_1", "answer_2", "value", "ratings")
    rows = (
        (FORMAT_VERSION, *about, systems[one], systems.get(two), value, *rating)
        for *about, one, two, value, ratings in stored.iterator()
        for rating in ratings or [(None, None, None)]
    )
    return csv_lines(_COLUMNS, rows)
