import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from adjudication.report.agreement.file_agreement import SEED, describe_file_question
from adjudication.report.agreement.file_scale import Declared
from adjudication.report.sections.from_files import agreement_report
from adjudication.stats.alpha import Level
from adjudication.stats.bootstrap import REPLICATES
from annotate.errors import Refusal
from cases.importing.ratings import RatingColumns, read_ratings
from frontend.management.agreement_output import as_json, as_lines, printable
from frontend.management.base import AnnotateCommand, names
from frontend.management.files import write_file
from frontend.reporting.standalone import standalone

_ROLES = ("rater", "value", "case", "kind", "question")


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ratings", metavar="RATINGS", type=Path, help="CSV, XLSX or JSON Lines")
        parser.add_argument("--level", choices=get_args(Level), help="of measurement, for alpha")
        parser.add_argument(
            "--scale", metavar="1,2,3", type=names, default=(), help="every point, in order"
        )
        parser.add_argument(
            "--missing", metavar="A,B", type=names, default=(), help="values that are no rating"
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--out", metavar="REPORT.html", type=Path, help="also write a report")
        columns = parser.add_argument_group("where the columns are not recognised")
        columns.add_argument("--item-column", metavar="NAME[,NAME]", type=names, default=())
        for role in _ROLES:
            columns.add_argument(f"--{role}-column", metavar="NAME")
        columns.add_argument(
            "--raters", metavar="A,B,C", type=names, default=(), help="one column for each"
        )
        columns.add_argument("--sheet", metavar="NAME", help="default: each sheet is a question")

    def run(self, options: Namespace) -> None:
        if options.out and options.out.suffix.lower() not in (".html", ".htm"):
            raise Refusal("--out writes a web page, so its name must end in .html.")
        named = {role: name for role in _ROLES if (name := getattr(options, f"{role}_column"))}
        columns = RatingColumns(options.item_column, options.raters, named, options.sheet)
        file = read_ratings(options.ratings, columns)
        for note in file.notes:
            self.tell(note)
        declared = Declared(options.level, options.scale, options.missing)
        progress, questions = self.progress("Measuring"), []
        long_work = sum(len(question.ratings) + 500 for question in file.questions) > 50_000
        for question in file.questions:
            questions.append(describe_file_question(question, declared))
            if long_work:
                progress(len(questions), len(file.questions))

        method = {"replicates": REPLICATES, "seed": SEED, "notes": file.notes}
        if options.out:
            page = agreement_report(options.ratings.name, questions, file.notes)
            write_file(options.out, [standalone(page)])
            self.tell(f"Wrote {options.out}.")
        if options.json:
            figures = {"questions": [as_json(question) for question in questions]}
            self.say(json.dumps({"format": 1} | figures | method, indent=2, allow_nan=False))
        else:
            self.say("\n\n".join("\n".join(map(printable, as_lines(q))) for q in questions))
