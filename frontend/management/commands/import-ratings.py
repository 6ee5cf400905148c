from argparse import ArgumentParser, Namespace

from adjudication.external.imported.entries import ROLES
from adjudication.external.imported.importing import import_ratings
from cases.importing.ratings import Reading
from cases.models import Study
from frontend.management.rating_options import add_reading_options, columns_of, hinting
from frontend.management.study_command import StudyCommand, finish_blinding


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reading_options(parser, "FILE", ROLES)
        parser.add_argument(
            "--preview", action="store_true", help="say how it is read, and store nothing"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        if study.state == Study.State.OPEN:  # A command cannot count on a worker.
            finish_blinding(self, study)
        write = self.say if options.preview else self.tell
        told: list[str] = []

        def tell(reading: Reading) -> None:
            told.extend(reading.lines())
            write("\n".join(told))

        with hinting(self, "import-ratings", options):
            columns = columns_of(options, ROLES)
            imported = import_ratings(
                study, None, options.files, columns, preview=options.preview, tell=tell
            )
        for note in (*imported.notes[len(told) :], *imported.readings):
            write(note)
        self.say(imported.summary)
