"""An unblinded study as a ZIP of pages that any web server, or none, can show."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone, translation

from adjudication.exports.dictionary import dictionary_lines
from adjudication.exports.report_json import json_of
from adjudication.publishing.figures import PublicFigures
from adjudication.publishing.material import permitted_cases, published_cases, require_publishable
from adjudication.report import Report
from adjudication.report.sections.standings import leaderboard, profile
from adjudication.snapshot.build import take_snapshot
from cases.lineage.publication import publication_of
from cases.models import Member, Study
from frontend.templatetags.standalone import stylesheets

_File = tuple[str, str | bytes]


def write_site(study: Study, actor: Member | None, path: Path) -> None:
    require_publishable(study, actor)
    with (
        ZipFile(path, "w", ZIP_DEFLATED) as archive,
        translation.override(settings.LANGUAGE_CODE),
        timezone.override("UTC"),
    ):
        for name, content in _files(study, actor):
            archive.writestr(name, content)


def _files(study: Study, actor: Member | None) -> Iterator[_File]:
    snapshot = take_snapshot(study, actor)
    labels = list(permitted_cases(study).values_list("label", flat=True))
    chosen = publication_of(study)
    figures = PublicFigures(snapshot, set(labels), chosen.fields, chosen.texts)
    report, systems = figures.report(), figures.systems()
    yield "style.css", stylesheets()
    yield "index.html", _page("index", report, section=leaderboard(report), systems=systems)
    for number, system in enumerate(systems, 1):  # Files go by number, since a name is any text.
        sections = list(profile(report, system.name))
        yield f"system-{number}.html", _page("system", report, system=system, sections=sections)
    yield "methods.html", _page("methods", report)
    yield "report.html", _page("report", report)
    yield "cases.html", _page("cases", report, labels=labels)
    for number, case in enumerate(published_cases(study, actor), 1):
        images = {f"case-{number}-{i.number}.{i.media_type.split('/')[1]}": i for i in case.images}
        yield from ((name, bytes(image.content)) for name, image in images.items())
        yield f"case-{number}.html", _page("case", report, shown=case, images=list(images))
    yield "downloads.html", _page("downloads", report)
    yield "report.json", json_of(report)
    yield "ratings.csv", "".join(figures.rating_lines())
    yield "dictionary.csv", "".join(dictionary_lines())


def _page(name: str, report: Report, **context: Any) -> str:
    html = render_to_string(f"site/{name}.html", {"report": report, "here": name, **context})
    # The report's parts link to its sections, which only its own page has all of.
    return html if name == "report" else html.replace('<a href="#', '<a href="report.html#')
