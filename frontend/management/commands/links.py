from argparse import ArgumentParser, Namespace

from annotate.operations.data_folder import open_data_folder
from cases.access import study_named
from frontend.mail.addresses import last_site
from frontend.management.base import AnnotateCommand, add_data_option
from frontend.management.serving import link_lines


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="as in its address, such as study-1")
        parser.add_argument("--member", metavar="NAME", help="for this member alone")
        add_data_option(parser)

    def run(self, options: Namespace) -> None:
        open_data_folder()
        self.say("\n".join(link_lines(study_named(options.study), last_site(), options.member)))
