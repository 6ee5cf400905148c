"""The files that pages and `annotate export` both hand out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from django.template.loader import render_to_string

from adjudication.exports.marks_csv import mark_lines
from adjudication.exports.ratings_csv import rating_lines
from adjudication.report import compute_report
from adjudication.snapshot.tables import Snapshot

_STYLESHEETS = [Path(__file__).parent / "static" / name for name in ("annotate.css", "report.css")]


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    write: Callable[[Snapshot], Iterable[str]]


def _standalone_report(snapshot: Snapshot) -> Iterable[str]:
    styles = "".join(sheet.read_text("utf-8") for sheet in _STYLESHEETS)
    context = {"report": compute_report(snapshot), "styles": styles}
    return [render_to_string("results/standalone_report.html", context)]


DOWNLOADS = {
    "csv": Download("ratings.csv", "text/csv", rating_lines),
    "marks": Download("marks.csv", "text/csv", mark_lines),
    "html": Download("report.html", "text/html", _standalone_report),
}
