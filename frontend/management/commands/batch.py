from argparse import ArgumentParser, Namespace

from annotate.errors import Refusal
from cases.models import Study
from frontend.management.study_command import PlanningCommand, finish_blinding
from reviews.batches.creation import create_batch, pending_plan
from reviews.batches.release import discard_plan, release_plan


class Command(PlanningCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--cases", metavar="N", type=int, help="plan the next N cases")
        action.add_argument("--release", action="store_true", help="the plan that was previewed")
        action.add_argument("--discard", action="store_true", help="the plan that was previewed")

    def run_on(self, study: Study, options: Namespace) -> None:
        if options.cases is not None:
            finish_blinding(self, study)
            create_batch(
                study, None, options.cases, deadline=options.deadline, preview=options.preview
            )
            self.finish_plan(study)
        elif options.deadline or options.preview:
            raise Refusal("--deadline and --preview go with --cases.")
        elif (plan := pending_plan(study)) is None:
            raise Refusal("No plan is waiting.")
        elif options.release:
            release_plan(plan, None)
            self.say_released(study, plan.batch.number)
        else:
            discard_plan(plan, None)
            self.say("The plan is discarded. Its cases can go into a new one.")
