import hashlib
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.evidence.package import Differs
from adjudication.evidence.verifying import verify
from adjudication.report import Report
from annotate.errors import Refusal
from frontend.management.base import AnnotateCommand
from frontend.management.files import write_file
from frontend.reporting.reports import as_page


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bundle", metavar="BUNDLE", type=Path)
        parser.add_argument(
            "--deposited",
            metavar="RECORD",
            action="append",
            default=[],
            help="a record that was deposited elsewhere, or its SHA-256 (repeatable)",
        )
        parser.add_argument(
            "--out", metavar="REPORT.html", type=Path, help="write its report by today's method"
        )

    def run(self, options: Namespace) -> None:
        pages: list[str] = []

        def render(report: Report) -> str:
            pages.append(as_page(report))
            return pages[-1]

        try:
            for finding in verify(options.bundle, render, [*map(_digest, options.deposited)]):
                self.say(finding)
        except Differs as difference:
            raise Refusal(f"NOT VERIFIED. {difference}") from difference
        if options.out:
            write_file(options.out, pages)
        self.say("Verified.")


def _digest(given: str) -> str:
    if re.fullmatch("[0-9a-fA-F]{64}", given):
        return given.lower()
    try:
        with Path(given).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Refusal(f"{given} is no SHA-256, and cannot be read: {error.strerror}.") from error
