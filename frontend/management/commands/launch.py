from argparse import ArgumentParser, Namespace

from cases.models import Study
from frontend.management.overlaps import overlap_lines
from frontend.management.study_command import PlanningCommand
from reviews.setup.launch import launch


class Command(PlanningCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--for-import", action="store_true", help="first reviews will come from a file"
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        for line in overlap_lines(study):
            self.tell(line)
        study = launch(
            study,
            self.progress("Normalising"),
            preview=options.preview,
            deadline=options.deadline,
            for_import=options.for_import,
        )
        self.say("The study is open.")
        self.finish_plan(study)
