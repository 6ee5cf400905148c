from argparse import ArgumentParser, Namespace

from cases.models import Study
from frontend.mail.addresses import last_site
from frontend.management.serving import link_lines
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--member", metavar="NAME", help="for this member alone")

    def run_on(self, study: Study, options: Namespace) -> None:
        self.say("\n".join(link_lines(study, last_site(), options.member)))
