from argparse import ArgumentParser, Namespace

from adjudication.lifecycle.erasure import Traces, erase, traces_at, traces_of
from annotate.errors import Refusal
from annotate.operations.data_folder import open_data_folder
from cases.access import study_named
from cases.membership.members import roles_of
from frontend.management.base import DataCommand


class Command(DataCommand):
    help = "Erase a person's name, address, profile and account everywhere. Their reviews stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("--email", metavar="ADDRESS", help="of their account or an invitation")
        whose.add_argument("--study", metavar="STUDY", help="with --member: one that they are in")
        parser.add_argument("--member", metavar="NAME")
        parser.add_argument("--confirm", action="store_true", help="without it, only list them")

    def run(self, options: Namespace) -> None:
        open_data_folder()
        traces = _traces(options)
        for member in traces.members:
            self.say(f"{member.study.slug}: {member.name} ({', '.join(roles_of(member))})")
        for account in traces.accounts:
            self.say(f"Account: {account.name} {account.email or ''}".strip())
        if not options.confirm:
            raise Refusal("Nothing was erased. To erase these for good, add --confirm.")
        erase(traces, None)
        self.say("Erased. Their reviews stay, and so does any text that names them.")


def _traces(options: Namespace) -> Traces:
    if (options.study is None) != (options.member is None):
        raise Refusal("--study and --member go together.")
    if options.study is None:
        return traces_at(options.email)
    members = study_named(options.study).members  # Those who were removed too.
    if member := members.filter(name__iexact=options.member).first():
        return traces_of(member, None)
    known = ", ".join(members.values_list("name", flat=True))
    raise Refusal(f"{options.study} has no such member. Its members are: {known}.")
