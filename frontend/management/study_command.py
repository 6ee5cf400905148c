from argparse import ArgumentParser, Namespace
from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from adjudication.monitoring.progress import progress_of
from annotate.operations.data_folder import open_data_folder
from annotate.wording import counted
from cases.access import study_named
from cases.blinding.runs import newest_run, normalise_answers
from cases.models import Study
from frontend.management.base import AnnotateCommand, DataCommand
from reviews.batches.creation import pending_plan
from reviews.batches.preview import plan_workload
from reviews.batches.storing_plans import make_and_store


def finish_blinding(command: AnnotateCommand, study: Study) -> None:
    """For a command that needs every answer: a study can open before all are blinded."""
    normalise_answers(newest_run(study), command.progress("Normalising"))


class StudyCommand(DataCommand):
    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        common = ArgumentParser(add_help=False)
        common.add_argument("study", metavar="STUDY", help="as in its address, such as study-1")
        return super().create_parser(prog_name, subcommand, parents=[common], **kwargs)

    def run(self, options: Namespace) -> None:
        open_data_folder()
        self.run_on(study_named(options.study), options)

    def run_on(self, study: Study, options: Namespace) -> None:
        raise NotImplementedError


class PlanningCommand(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--deadline", metavar="YYYY-MM-DD", type=date.fromisoformat)
        parser.add_argument(
            "--preview",
            action="store_true",
            help="print who gets what, or an aim's hours, and release nothing yet",
        )

    def finish_plan(self, study: Study) -> None:
        """A command cannot count on a worker."""
        if (ordered := pending_plan(study)) is None:
            return
        make_and_store(ordered.pk, now=True)
        if (plan := pending_plan(study)) is None:
            self.say_released(study, ordered.batch.number)
            return
        for share in plan_workload(plan).shares:
            reviews = counted(share.firsts + share.repeats, "review")
            self.say(f"{share.member.name}: {reviews}, about {share.hours:.1f} hours")
        self.say(
            f"Batch {plan.batch.number} waits for `annotate batch {study.slug} --release` "
            "or `--discard`."
        )

    def say_released(self, study: Study, number: int) -> None:
        [batch] = [each for each in progress_of(study).batches if each.number == number]
        size = f"{counted(batch.cases, 'case')}, {counted(batch.items, 'item')}"
        self.say(f"Batch {number} is with the reviewers: {size}.")
