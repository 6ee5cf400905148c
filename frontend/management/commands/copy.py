from argparse import ArgumentParser, Namespace

from adjudication.looks.pilots import copy_with_pilot
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--title", default="", help="default: the same")

    def run_on(self, study: Study, options: Namespace) -> None:
        self.say(copy_with_pilot(study, None, options.title).study.slug)
