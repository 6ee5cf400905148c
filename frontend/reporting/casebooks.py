"""Building the casebook: in the request for a small study, else by the report's task."""

from pathlib import Path

from adjudication.casebook.answers_csv import answer_lines
from adjudication.casebook.keeping import require_unblinded
from adjudication.kept_reports import builds
from adjudication.models import Casebook
from adjudication.snapshot.build import is_large
from cases.models import Member, Study
from frontend.reporting.downloads import NotBuilt, write_lines
from frontend.reporting.reports import build_casebook, kept_casebook


def casebook_of(study: Study, actor: Member | None, *, ask: bool = True) -> Casebook | None:
    """None while it is being built. Without `ask`, a build that failed is not tried again."""
    require_unblinded(study, actor)
    if book := kept_casebook(study):
        return book
    if not is_large(study):
        return build_casebook(study)
    if ask or not builds.REPORT.has_failed(study.pk):
        builds.ask_for_build(study, "frontend.tasks.build_report")
    return None


def answers_file(study: Study, actor: Member | None, path: Path) -> None:
    require_unblinded(study, actor)
    if (book := build_casebook(study)) is None:
        raise NotBuilt("The study changed while its answers were being read. Try again.")
    write_lines(path, answer_lines(book, study, actor))
