"""An unblinded study as a ZIP of pages that any web server, or none, can show."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import translation

from adjudication.document.blocks import Blocks
from adjudication.exports.dictionary import dictionary_lines
from adjudication.exports.report_json import json_of
from adjudication.publishing.figures import PublicFigures
from adjudication.publishing.material import (
    PublishedCase,
    permitted_cases,
    published_cases,
    require_publishable,
)
from adjudication.publishing.site_pages import index_page, methods_page, system_page
from adjudication.report import Report
from adjudication.report.sections.whole import whole_report
from adjudication.snapshot.build import take_snapshot
from cases.lineage.publication import publication_of
from cases.models import Member, Study
from frontend.templatetags.parts import stylesheets

_File = tuple[str, str | bytes]


def write_site(study: Study, actor: Member | None, path: Path) -> None:
    require_publishable(study, actor)
    with (
        ZipFile(path, "w", ZIP_DEFLATED) as archive,
        translation.override(settings.LANGUAGE_CODE),
    ):
        for name, content in _files(study, actor):
            archive.writestr(name, content)


def _files(study: Study, actor: Member | None) -> Iterator[_File]:
    snapshot = take_snapshot(study, actor)
    labels = list(permitted_cases(study).values_list("label", flat=True))
    chosen = publication_of(study)
    figures = PublicFigures(snapshot, set(labels), chosen.fields, chosen.texts)
    whole = whole_report(report := figures.report())
    # Files go by number, since a name is any text.
    systems = {f"system-{n}.html": system for n, system in enumerate(figures.systems(), 1)}
    yield "style.css", stylesheets("cases.css")
    yield "index.html", _written("index", "Leaderboard", report, index_page(report, whole, systems))
    for address, system in systems.items():
        yield address, _written("system", system.name, report, system_page(report, system))
    yield "methods.html", _written("methods", "Methods", report, methods_page(whole))
    yield "report.html", _written("report", "Full report", report, whole)
    judged = figures.cases(study.cases.values_list("label", flat=True), set(labels))
    yield from _case_files(report, labels, [*judged], published_cases(study, actor, judged))
    yield "downloads.html", _page("downloads", report)
    yield "report.json", json_of(report)
    yield "ratings.csv", "".join(figures.rating_lines())
    yield "dictionary.csv", "".join(dictionary_lines())


def _case_files(
    report: Report, labels: list[str], listed: list[str], cases: Iterator[PublishedCase]
) -> Iterator[_File]:
    """Files are numbered in the order of `labels`, and linked in the order that they are listed."""
    names = {label: f"case-{number}" for number, label in enumerate(labels, 1)}
    addresses = ["", *(f"{names[label]}.html" for label in listed), ""]
    places, lines = {label: place for place, label in enumerate(listed, 1)}, {}
    for case in cases:
        label = case.shown.judged.label
        place, lines[label] = places[label], case.line
        images = {f"{names[label]}-{i.number}.{i.media_type.split('/')[1]}": i for i in case.images}
        yield from ((name, bytes(image.content)) for name, image in images.items())
        turning = {"previous": addresses[place - 1], "next": addresses[place + 1], "place": place}
        page = _page(
            "case", report, shown=case.shown, images=[*images], total=len(listed), **turning
        )
        yield addresses[place], page
    rows = [(addresses[place], lines[label]) for label, place in places.items()]
    yield "cases.html", _page("cases", report, rows=rows)


def _written(name: str, title: str, report: Report, document: Blocks) -> str:
    # The report's parts link to its sections, which only its own page has all of.
    report_at = "" if name == "report" else "report.html"
    has_cautions = name in ("index", "report")  # They say if the study is a simulation.
    page = {"title": title, "document": document, "report_at": report_at}
    return _page("base", report, here=name, has_cautions=has_cautions, **page)


def _page(name: str, report: Report, **context: Any) -> str:
    return render_to_string(f"site/{name}.html", {"report": report, "here": name, **context})
