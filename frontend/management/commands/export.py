from argparse import ArgumentParser, Namespace
from pathlib import Path

from adjudication.snapshot.build import is_large
from annotate.operations.data_folder import open_data_folder
from cases.access import study_named
from frontend.management.base import DataCommand
from frontend.management.files import draft_for
from frontend.reporting.downloads import DOWNLOADS, write_download

_SYSTEMS = {
    "open": "The study is still open, so it says nothing of the systems.",
    "locked": "The study is not unblinded, so systems appear as codes.",
    "unblinded": "It names the systems.",
}


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="as in its address, such as study-1")
        parser.add_argument(
            "--format",
            required=True,
            choices=DOWNLOADS,
            help="html, pdf, docx, json: the report; csv: the ratings; dictionary: their columns; "
            "xlsx: all three; plots: each as SVG and PNG; "
            "marks: the marked passages; reference: a reference standard; "
            "answers: each answer with its verdicts; judges: model judges' ratings; "
            "bundle: the evidence, for `annotate verify`; site: pages to publish",
        )
        parser.add_argument("--out", required=True, metavar="FILE", type=Path)
        parser.add_argument("--full", action="store_true", help="pdf, docx: with the supplement")

    def run(self, options: Namespace) -> None:
        open_data_folder()
        study, file, out = study_named(options.study), DOWNLOADS[options.format], options.out
        with draft_for(out) as draft:
            if file.needs_report and is_large(study):
                from frontend.reporting.reports import build_and_keep  # A CSV does without it.

                build_and_keep(study, lambda stage: self.tell(f"{stage.label}…"))
            write_download(options.format, study.pk, None, draft, options.full)
        study.refresh_from_db()
        note = "" if options.format == "dictionary" else _SYSTEMS[study.state]
        self.say(f"Wrote {out}. {note}".strip())
