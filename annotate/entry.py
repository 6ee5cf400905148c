"""The `annotate` command. It reads --data first, because the settings depend on it."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper

COMMANDS = {
    "demo": "serve two example studies: one to review, one finished",
    "start": "open a study on a file of answers, and serve it",
    "serve": "serve the studies that are stored",
    "worker": "do the background work of an installation that has Redis",
    "beat": "ask that installation's workers for each sweep; run only one",
    "create": "begin a draft study, and print its name",
    "protocol": "print a study's protocol, replace a draft's, or amend it",
    "add": "add cases and answers to a draft or an open study",
    "collect": "ask a study's systems for their answers, or its judges for their verdicts",
    "check-simulator": "begin a draft in which clinicians rate a simulated patient's turns",
    "invite": "add people to a study, and print their sign-in links",
    "links": "print new sign-in links for a study",
    "launch": "open a draft, and plan its first batch",
    "batch": "plan the next batch, or release or discard a plan",
    "import-ratings": "import ratings that were collected elsewhere",
    "import-judge": "import a model judge's verdicts, to compare with the experts",
    "withdraw-import": "take back an import of ratings or verdicts, or list them",
    "status": "list the studies, or say how far one has come",
    "disputes": "list the items that wait for a third expert",
    "lock": "stop all reviewing in a study, and make a record of it",
    "unlock": "open a locked study again, with a reason",
    "records": "list a study's records and their digests, to deposit elsewhere",
    "unblind": "have a locked study's reports name the systems, for good",
    "export": "write a study's ratings or report to a file",
    "verify": "check an evidence bundle, and work out its figures again",
    "compare": "see what a system gained or lost between two studies that share cases",
    "copy": "begin a draft with a study's protocol and panel",
    "next-round": "begin a draft that tests a new version against a study's system",
    "accept": "say whether a new version met its terms: exit 0 if so, 1 if not, 3 if not shown",
    "map": "set purposes against systems, over the unblinded studies",
    "purpose": "print a study's purpose and rung of evidence, or state them after unblinding",
    "archive": "put a study away, or bring it back",
    "delete": "delete a draft or an archived study, for good",
    "token": "make, list or revoke an account's API tokens",
    "reset-sign-in": "let someone back in who lost their phone and recovery codes",
    "reset-secret-key": "go on after the secret key was lost or changed",
    "erase": "erase a departing person's name and address; their reviews stay",
    "backup": "write the whole installation to one file, while people work",
    "restore": "bring an installation back from a backup",
    "blind": "normalise a file of answers and print its leak audit",
    "agreement": "measure agreement in a file of ratings",
    "rank": "rank systems from a file of pairwise votes",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="annotate",
        description="Double-blind expert review of medical AI answers.",
        epilog="`annotate COMMAND --help` describes a command.",
    )
    if "--version" in sys.argv[1:2]:
        from importlib.metadata import version  # It would double the time of --help.

        print(version("annotate-blind"))
        return
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if len(sys.argv) == 1:
        parser.print_help()
        return
    if sys.argv[1] not in COMMANDS:
        parser.parse_args()  # Prints the help or the error, and exits.
    manage(["annotate", *sys.argv[1:]])


def manage(argv: list[str]) -> None:
    """Run one of our commands, or one of Django's."""
    early = argparse.ArgumentParser(prog="annotate", add_help=False, allow_abbrev=False)
    early.add_argument("--data")
    if folder := early.parse_known_args(argv[1:])[0].data:
        if os.environ.get("DATABASE_URL"):  # Or `restore --replace` would empty the wrong one.
            sys.exit("--data names a folder, but DATABASE_URL names a database. Leave one out.")
        os.environ["ANNOTATE_DATA"] = folder
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotate.settings"
    for stream in (sys.stdout, sys.stderr):  # Redirected on Windows, they are in a code page.
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    gc.set_threshold(20_000)  # At Python's own 700, collecting takes a seventh of each start.
    atexit.register(gc.freeze)  # And a last collection, a tenth of a short command.

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        import_module("annotate.settings")  # Django would hide this error behind another.
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    try:
        execute_from_command_line(argv)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to go on.", file=sys.stderr)
        sys.exit(130)
