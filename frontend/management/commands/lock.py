from argparse import ArgumentParser, Namespace

from adjudication.lifecycle.closing import lock_study
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--reason", default="", help="needed while work is unfinished; the report prints it"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        signed = lock_study(study, None, options.reason)
        self.say("The study is locked. Its reports now show the systems under codes.")
        self.say(f"Deposit the SHA-256 of its record elsewhere: {signed.digest}")
