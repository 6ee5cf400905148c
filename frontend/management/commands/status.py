import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from typing import Any

from adjudication.monitoring.dashboard.status import progress_for
from annotate.operations.data_folder import open_data_folder
from cases.access import study_named
from cases.models import Study
from frontend.management.base import DataCommand
from reviews.setup.checklist import checklist_of


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", nargs="?", help="such as study-1")
        parser.add_argument("--json", action="store_true")

    def run(self, options: Namespace) -> None:
        open_data_folder()
        if options.study:
            status = _status_of(study_named(options.study))
            lines = _lines(status)
        else:
            status = {
                "studies": [*map(_card, Study.objects.filter(deleted_at=None).order_by("pk"))]
            }
            lines = map(_heading, status["studies"])
        self.say(json.dumps(status, indent=1, default=_iso) if options.json else "\n".join(lines))


def _iso(when: date) -> str:
    return when.isoformat().replace("+00:00", "Z")


def _card(study: Study) -> dict[str, Any]:
    card = {name: getattr(study, name) for name in ("slug", "title", "state", "simulated")}
    return card | {"archived": bool(study.archived_at)}


def _status_of(study: Study) -> dict[str, Any]:
    steps = checklist_of(study) if study.state == Study.State.DRAFT else []
    checklist = [vars(step) | {"blocks": step.blocks} for step in steps]
    return {**_card(study), "checklist": checklist, **progress_for(study, None)}


def _heading(card: dict[str, Any]) -> str:
    standing = [card["state"], *(mark for mark in ("simulated", "archived") if card[mark])]
    return f"{card['slug']} ({', '.join(standing)}): {card['title']}"


def _lines(status: dict[str, Any]) -> Iterator[str]:
    yield _heading(status)
    if status["checklist"]:
        yield from ("{name:<9} {state:<9} {says}".format(**step) for step in status["checklist"])
        return
    if status["looks"]:
        yield status["looks"]["says"]
    yield (
        "Items with a verdict: {settled:,} of {items:,}\n"
        "Reviews: {reviews_done:,} done, {reviews_left:,} to do\n"
        "Disputes: {disputes:,}, of which {disputes_open:,} open"
    ).format(**status["counts"])
    blinding = ", {cases_being_blinded:,} yet to blind" * bool(status["cases_being_blinded"])
    later = "later looks" if status["looks"] else "a new batch"
    stock = "{cases_ready:,} ready, {cases_held:,} held" + blinding
    yield f"Cases for {later}: {stock.format(**status)}"
    for row in status["reviewers"]:
        stuck = f" ({row['stuck']})" if row["stuck"] else ""
        yield f"{row['name']}: {row['done']:,} done, {row['left']:,} to do{stuck}"
    yield from ("{what} {remedy}".format(**blocker) for blocker in status["blockers"])
