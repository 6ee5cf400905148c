from argparse import ArgumentParser, Namespace

from adjudication.lifecycle.retiring import delete_study, remove_deleted_studies
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--confirm", metavar="STUDY", required=True, help="its name, again")

    def run_on(self, study: Study, options: Namespace) -> None:
        delete_study(study, None, options.confirm)
        remove_deleted_studies()  # A command cannot count on a worker.
        self.say(f"{study.slug} is deleted.")
