from argparse import ArgumentParser, Namespace

from annotate.accounts.models import User
from annotate.errors import Refusal
from annotate.operations.data_folder import open_data_folder
from cases.access import account_at, member_named, study_named
from cases.membership.recovery import reset_sign_in
from frontend.mail.addresses import last_site, link_address
from frontend.management.base import DataCommand


class Command(DataCommand):
    help = (
        "Remove an account's second factor, password and single sign-on, end its sessions and "
        "tokens, and print a link for its owner."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("--email", metavar="ADDRESS", help="the account that signs in with it")
        whose.add_argument("--study", metavar="STUDY", help="with --member: that member's account")
        parser.add_argument("--member", metavar="NAME")

    def run(self, options: Namespace) -> None:
        open_data_folder()
        user = _account(options)
        self.say(link_address(reset_sign_in(user), last_site()))
        self.tell(f"Give this link to {user.name} yourself: whoever has it has their account.")


def _account(options: Namespace) -> User:
    if (options.study is None) != (options.member is None):
        raise Refusal("--study and --member go together.")
    if options.study is None:
        return account_at(options.email)
    member = member_named(study_named(options.study), options.member)
    if member.user is None:
        raise Refusal(f"{member.name} has no account yet. `annotate links` makes them a link.")
    return member.user
