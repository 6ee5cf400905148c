import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import cast

from adjudication.exports.report_json import as_json
from adjudication.report.evaluations.figures import FigureTable
from adjudication.rounds.comparing.changes import Comparison, comparison_page
from adjudication.rounds.comparing.studies import compare_studies
from adjudication.stats.estimate import Estimate
from annotate.operations.data_folder import open_data_folder
from frontend.management.base import DataCommand
from frontend.management.files import draft_for
from frontend.reporting.standalone import standalone

FORMAT_VERSION = 1


class Command(DataCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("earlier", metavar="EARLIER", help="a study, such as study-1")
        parser.add_argument("later", metavar="LATER")
        parser.add_argument("--before", metavar="SYSTEM", default="", help="of the earlier study")
        parser.add_argument("--after", metavar="SYSTEM", default="", help="of the later study")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--out", metavar="PAGE.html", type=Path, help="also write it as a page")

    def run(self, options: Namespace) -> None:
        open_data_folder()
        found = compare_studies(options.earlier, options.later, None, options.before, options.after)
        if options.out:
            with draft_for(options.out) as draft:
                draft.write_text(standalone(comparison_page(found)), "utf-8")
        if options.json:
            self.say(json.dumps({"format_version": FORMAT_VERSION, **as_json(found)}, indent=1))
        else:
            self._summarise(found)

    def _summarise(self, found: Comparison) -> None:
        self.say("A simulation: a program made the reviews. " * found.simulated + found.lead)
        for section in found.sections:
            self.say(f"\n{section.title} {section.lead}".rstrip())
            for table in section.tables:
                if table.name in ("change", "drift"):
                    self._changes(table)
                    continue
                rest = len(table.rows) - len(table.shown)
                cases = ", ".join(str(row["case"]) for row in table.shown)
                self.say(f"  {table.caption}: {cases}{f' and {rest:,} more' * bool(rest)}")

    def _changes(self, table: FigureTable) -> None:
        heading = {column.name: column.heading.lower() for column in table.columns}
        for row in table.rows:
            levels = [cast(Estimate, row[n]).value for n in ("before", "after") if n in heading]
            change = cast(Estimate, row["change"])
            interval = "{:+.3f} to {:+.3f}".format(*change.ci) if change.ci else "no interval"
            size = "not measured" if change.value is None else f"{change.value:+.3f} ({interval})"
            said = " to ".join(f"{level:.3f}" for level in levels) or table.caption.lower()
            moved = "".join(f"; {heading[n]}: {row[n]}" for n in ("up", "down") if n in heading)
            self.say(f"  {row['system']}: {said}, {size}. Cases: {row['cases']}{moved}.")
        if table.note:
            self.say(f"  {table.note}")
