"""The results that a reader may see on the map, and its files."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from adjudication.evidence_map.files import map_csv
from adjudication.evidence_map.grid import map_of
from adjudication.evidence_map.reading import kept_results, note_read, readable_studies
from adjudication.evidence_map.showing import Setting, map_page
from adjudication.evidence_map.versions import Result
from adjudication.snapshot.build import is_large
from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from cases.models import Study
from frontend.reporting import reports
from frontend.reporting.standalone import standalone
from frontend.transfers import saved_as

_MOST_BUILT_IN_A_REQUEST = 3


class Seen(NamedTuple):
    studies: list[Study]
    results: list[Result]
    awaited: list[str]  # the studies whose reports are being built


def seen_by(reader: User | None) -> Seen:
    """A command builds every report. A request builds a few small ones, and asks for the rest."""
    studies = readable_studies(reader)
    results, lacking = kept_results(studies, reports.edition())
    for place, study in enumerate(lacking):
        if not reader or (place < _MOST_BUILT_IN_A_REQUEST and not is_large(study)):
            reports.build_and_keep(study)
        else:
            reports.ask_for_build(study)
    if lacking:
        results, lacking = kept_results(studies := readable_studies(reader), reports.edition())
    note_read(studies, reader)
    return Seen(studies, results, [study.slug for study in lacking])


def _as_html(results: list[Result]) -> Iterable[str]:
    return [standalone(map_page(map_of(results), Setting(timezone.get_current_timezone())))]


MAP_FILES: dict[str, tuple[str, Callable[[list[Result]], Iterable[str]]]] = {
    "html": ("text/html", _as_html),
    "csv": ("text/csv", lambda results: map_csv(map_of(results))),
}


def map_attachment(reader: User, extension: str) -> HttpResponseBase:
    """Never of a part, since a study that is missing would read as untested."""
    if extension not in MAP_FILES:
        raise NotFound
    if (seen := seen_by(reader)).awaited:
        raise Refusal("Some studies’ reports are still being built. Try again in a minute.")
    media_type, write = MAP_FILES[extension]
    reply = HttpResponse("".join(write(seen.results)), f"{media_type}; charset=utf-8")
    return saved_as(f"map.{extension}", reply)
