import json
import sys
from argparse import ArgumentParser, Namespace

from adjudication.rounds.accepting import ruling_on
from cases.models import Study
from frontend.management.study_command import StudyCommand

FORMAT_VERSION = 1
_EXIT_CODES = {"accepted": 0, "rejected": 1, "not_shown": 3}


class Command(StudyCommand):
    refusal_code = 2  # 1 is for a version that is rejected.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true")

    def run_on(self, study: Study, options: Namespace) -> None:
        ruling = ruling_on(study, None)
        if options.json:
            self.say(json.dumps({"format_version": FORMAT_VERSION, **ruling.figures}, indent=1))
        else:
            self.say("\n".join(ruling.lines))
        sys.exit(_EXIT_CODES[ruling.figures["verdict"]])
