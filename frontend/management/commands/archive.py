from argparse import ArgumentParser, Namespace

from adjudication.lifecycle.retiring import archive_study
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--restore", action="store_true", help="bring it back")

    def run_on(self, study: Study, options: Namespace) -> None:
        archive_study(study, None, archived=not options.restore)
        self.say(f"{study.slug} is {'restored' if options.restore else 'archived'}.")
