from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.people import read_people
from cases.membership.members import Role
from cases.models import Study
from frontend.mail.addresses import last_site
from frontend.management.serving import link_lines
from frontend.management.study_command import StudyCommand
from reviews.panel.invitations import invite


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "people", metavar="PERSON", nargs="*", help='a name, an address, or "Name <address>"'
        )
        parser.add_argument("--panel", metavar="FILE", type=Path, help="a spreadsheet of people")
        parser.add_argument(
            "--role",
            choices=[role.value for role in Role if role != Role.KEY_HOLDER],
            default=Role.ADJUDICATOR.value,
            help="default: adjudicator, a reviewer who may also settle disputes",
        )

    def run_on(self, study: Study, options: Namespace) -> None:
        if bool(options.people) == bool(options.panel):
            raise Refusal("Either name the people or give a spreadsheet with --panel.")
        people = read_people(options.panel or "\n".join(options.people), self.tell)
        for member in invite(study, None, people, Role(options.role)):
            self.say("\n".join(link_lines(study, last_site(), member.name)))
