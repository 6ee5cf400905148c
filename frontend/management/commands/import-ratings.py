from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.external.imported.entries import ROLES
from adjudication.external.imported.importing import import_ratings
from cases.importing.ratings import RatingColumns
from cases.models import Study
from cases.tables.vocabulary import option_for
from frontend.management.base import names
from frontend.management.study_command import StudyCommand, finish_blinding


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="a table of ratings")
        columns = parser.add_argument_group("where the columns are not recognised")
        for role in ROLES:
            columns.add_argument(option_for(role), metavar="NAME")
        columns.add_argument("--raters", metavar="A,B,C", default="", help="one column for each")
        columns.add_argument("--sheet", metavar="NAME")
        parser.add_argument(
            "--preview", action="store_true", help="say how it is read, and store nothing"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        if study.state == Study.State.OPEN:  # A command cannot count on a worker.
            finish_blinding(self, study)
        named = {role: name for role in ROLES if (name := getattr(options, f"{role}_column"))}
        columns = RatingColumns(raters=names(options.raters), named=named, sheet=options.sheet)
        imported = import_ratings(study, None, options.file, columns, preview=options.preview)
        for note in (*imported.notes, *imported.readings):
            (self.say if options.preview else self.tell)(note)
        self.say(imported.summary)
