from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.snapshot.build import take_snapshot
from annotate.data_folder import open_data_folder
from cases.access import study_named
from frontend.downloads import DOWNLOADS
from frontend.management.base import AnnotateCommand, add_data_option
from frontend.management.output import write_file

_SYSTEMS = {
    "none": "The study is still open, so it says nothing of the systems.",
    "codes": "The study is not unblinded, so systems appear as codes.",
    "names": "It names the systems.",
}


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="as in its address, such as study-1")
        parser.add_argument(
            "--format",
            required=True,
            choices=DOWNLOADS,
            help="csv: the ratings; marks: the marked passages, as CSV; html: the report",
        )
        parser.add_argument("--out", required=True, metavar="FILE", type=Path)
        add_data_option(parser)

    def run(self, options: Namespace) -> None:
        open_data_folder()
        snapshot = take_snapshot(study_named(options.study), None)
        write_file(options.out, DOWNLOADS[options.format].write(snapshot))
        self.say(f"Wrote {options.out}. {_SYSTEMS[snapshot.study.systems_shown]}")
