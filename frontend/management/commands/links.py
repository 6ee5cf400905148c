from argparse import ArgumentParser, Namespace

from annotate.data_folder import open_data_folder
from cases.access import study_named
from frontend.management.base import AnnotateCommand
from frontend.management.serving import add_address_options, link_lines, site_address


class Command(AnnotateCommand):
    help = "Print new sign-in links for a study. Give the --host and --port that it is served on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="as in its address, such as study-1")
        parser.add_argument("--member", metavar="NAME", help="for this member alone")
        add_address_options(parser)

    def run(self, options: Namespace) -> None:
        open_data_folder()
        site = site_address(options.host, options.port)
        self.say("\n".join(link_lines(study_named(options.study), site, options.member)))
