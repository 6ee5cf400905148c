"""What the commands share: plain errors, a progress line, and their common options."""

import csv
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotate.entry import COMMANDS
from annotate.errors import Refusal


class AnnotateCommand(BaseCommand):
    refusal_code = 1
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.help = self.help or f"{COMMANDS[subcommand].capitalize()}."
        # --data is read before the settings, and only when spelt in full.
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.run(Namespace(**options))
        except Refusal as refusal:
            self.tell(str(refusal))
            sys.exit(self.refusal_code)

    def run(self, options: Namespace) -> None:
        raise NotImplementedError

    def say(self, line: str = "") -> None:
        self.stdout.write(line)
        self.stdout.flush()

    def tell(self, line: str) -> None:
        """For what is not the command's result: notes, warnings and errors."""
        self.stderr.write(line, style_func=str)

    def progress(self, doing: str) -> Callable[[int, int], None]:
        """One line that counts up on a terminal; elsewhere, a line at each quarter."""
        last_step = 0

        def show(done: int, total: int) -> None:
            nonlocal last_step
            live = self.stderr.isatty()
            step = (100 if live else 4) * done // total
            if step > last_step:
                last_step = step
                ending = "\r" if live and done < total else "\n"
                self.stderr.write(f"{doing}: {100 * done // total}%", str, ending)
                self.stderr.flush()

        return show


class DataCommand(AnnotateCommand):
    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        folder = "the data folder (default: ./annotate-data)"
        parser.add_argument("--data", metavar="DIR", help=folder)
        return parser


def names(text: str) -> tuple[str, ...]:
    """For an option that takes a list, written as a row of a CSV file: A,B,"C, or D"."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return tuple(name.strip() for name in cells if name.strip())
