import secrets
from argparse import ArgumentParser, Namespace

from django.db import transaction

from annotate.accounts import tokens
from annotate.accounts.models import Scope, User
from annotate.errors import Refusal
from annotate.operations.data_folder import open_data_folder
from cases.access import account_at, member_named, study_named
from cases.membership.links import issue_link, use_link
from frontend.management.base import DataCommand, names


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("--email", metavar="ADDRESS", help="the account that signs in with it")
        whose.add_argument("--study", metavar="STUDY", help="the account of its first coordinator")
        parser.add_argument("--member", metavar="NAME", help="with --study: this member's instead")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument(
            "--scopes", metavar="A,B", type=names, help=f"make one: {', '.join(Scope.values)}"
        )
        action.add_argument("--list", action="store_true")
        action.add_argument("--revoke", metavar="ID", type=int)
        parser.add_argument("--name", default="Made by a command", help="what will use it")
        parser.add_argument(
            "--days", type=int, default=tokens.USUAL_DAYS, help=f"default: {tokens.USUAL_DAYS}"
        )

    def run(self, options: Namespace) -> None:
        open_data_folder()
        with transaction.atomic():  # A refusal leaves no new account behind.
            lines = _act(_account(options), options)
        self.say("\n".join(lines))


def _act(user: User, options: Namespace) -> list[str]:
    if options.list:
        return [
            f"{token.pk}  {','.join(token.scopes)}  until {token.expires_at:%Y-%m-%d}  {token.name}"
            for token in tokens.live_tokens(user)
        ]
    if options.revoke is not None:
        tokens.revoke_token(user, options.revoke)
        return ["The token is revoked."]
    # Whoever runs a command can make a sign-in link too.
    wanted = options.name, options.scopes, options.days
    return [tokens.create_token(user, *wanted, signed_in_freshly=True)]


def _account(options: Namespace) -> User:
    if options.email is not None:
        if options.member:
            raise Refusal("--member goes with --study.")
        return account_at(options.email)
    member = member_named(study_named(options.study), options.member)
    if member.user is None and options.scopes is None:
        raise Refusal(f"{member.name} has no account yet, and so no tokens.")
    return member.user or use_link(issue_link(member), secrets.token_hex())
