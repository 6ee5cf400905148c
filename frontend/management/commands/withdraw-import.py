from argparse import ArgumentParser, Namespace

from django.utils import timezone

from adjudication.external.imported.withdrawing import imports_of, withdraw_import
from annotate.errors import Refusal
from cases.models import Study
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "number", metavar="NUMBER", type=int, nargs="?", help="without it, they are listed"
        )
        parser.add_argument("--reason", default="", help="which the report prints")

    def run_on(self, study: Study, options: Namespace) -> None:
        if options.number is not None:
            self.say(withdraw_import(study, None, options.number, options.reason))
            return
        listed = "\n".join(
            f"{each.number}. {timezone.localtime(each.at):%Y-%m-%d %H:%M}, {each.what}"
            for each in imports_of(study, None)
        )
        if listed and options.reason:
            raise Refusal(f"Give the number of the import to withdraw:\n{listed}")
        self.say(listed or "The study has no import to withdraw.")
