from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotate.errors import Refusal
from cases.models import Study
from cases.records import record_numbered
from frontend.management.files import write_file
from frontend.management.study_command import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", metavar="FOLDER", type=Path, help="also write them there")

    def run_on(self, study: Study, options: Namespace) -> None:
        if study.state == Study.State.DRAFT:
            raise Refusal("A draft has no records. The first is made at the launch.")
        for each in study.records.defer("text"):
            name = f"{study.slug}-{each.file_name}"
            if options.out:
                write_file(options.out / name, [record_numbered(study, None, each.number).text])
            self.say(f"{each.digest}  {name}")  # as `sha256sum --check` reads it
