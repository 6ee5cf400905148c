from argparse import ArgumentParser, Namespace
from pathlib import Path

from cases.models import Study
from frontend.management.files import read_text
from frontend.management.study_command import StudyCommand
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.drafting import replace_protocol


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--set", metavar="FILE", type=Path, help="the new protocol, in TOML")
        parser.add_argument("--reason", default="", help="for an amendment; the report prints it")

    def run_on(self, study: Study, options: Namespace) -> None:
        if options.set is None:
            self.say(protocol_text(study))
        elif study.state == Study.State.DRAFT:
            replace_protocol(study, None, read_text(options.set))
            self.say("The protocol is saved.")
        else:
            made = amend(study, None, read_text(options.set), options.reason)
            self.say(f"Amendment {made.number} is in force.")
