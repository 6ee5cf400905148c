from argparse import ArgumentParser, Namespace

from cases.models import Study
from frontend.management.purpose_options import add_purpose_options
from frontend.management.study_command import StudyCommand
from reviews.protocol.cards import RUNGS
from reviews.setup.purposes import placing_of, restate


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_purpose_options(parser)

    def run_on(self, study: Study, options: Namespace) -> None:
        if (options.purpose, options.rung) != (None, None):
            restate(study, None, options.purpose, options.rung)
        purpose, rung = placing_of(study)
        self.say(f"Purpose: {purpose or 'not stated'}\nRung: {RUNGS.get(rung, 'not stated')}")
