from argparse import ArgumentParser, Namespace

from cases.models import Study
from frontend.management.study_command import StudyCommand
from reviews.setup.simulator_check import USUAL_TURNS, begin_check


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--turns", metavar="N", type=int, default=USUAL_TURNS, help=f"default: {USUAL_TURNS}"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        self.say(begin_check(study, None, options.turns).study.slug)
