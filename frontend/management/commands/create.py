from argparse import ArgumentParser, Namespace

from annotate.operations.data_folder import prepare_data_folder
from frontend.management.aim_options import add_aim_options, aimed_by
from frontend.management.base import DataCommand
from frontend.management.purpose_options import add_purpose_options
from reviews.protocol.document import load_protocol, template_names
from reviews.setup.drafting import new_study
from reviews.setup.purposes import with_placing


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--form",
            metavar="TEMPLATE",
            default="pairwise",
            help=f"{', '.join(template_names())}, or a protocol file (default: pairwise)",
        )
        parser.add_argument("--title", default="", help="reviewers see it, so name no system")
        add_purpose_options(parser)
        add_aim_options(parser)

    def run(self, options: Namespace) -> None:
        file = load_protocol(options.form)
        prepare_data_folder()
        protocol = with_placing(aimed_by(options, file.protocol), options.purpose, options.rung)
        slug = new_study(None, protocol, options.title).study.slug
        if file.systems:
            self.tell(
                "Its [systems] are not stored yet. After adding the answers, run "
                f"`annotate protocol {slug} --set {options.form}`."
            )
        self.say(slug)
