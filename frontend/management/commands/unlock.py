from argparse import ArgumentParser, Namespace

from adjudication.lifecycle.closing import unlock_study
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--reason", required=True, help="the report prints it")

    def run_on(self, study: Study, options: Namespace) -> None:
        unlock_study(study, None, options.reason)
        self.say("The study is open again, and the lock's signature is cancelled.")
