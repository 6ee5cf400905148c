import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from adjudication.external.vote_file import HEADERS, Layout, VoteFile, read_votes
from adjudication.report.details.ranking import Ranking, compute_ranking
from adjudication.report.sections.from_files import ranking_report
from adjudication.stats.bootstrap import REPLICATES
from annotate.errors import Refusal
from annotate.wording import counted
from cases.tables.problems import quoted
from cases.tables.table import folded
from cases.tables.vocabulary import option_for
from frontend.management.base import AnnotateCommand, names
from frontend.management.files import write_file
from frontend.management.ranking_text import ranking_lines
from frontend.reporting.standalone import standalone


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("votes", metavar="VOTES", type=Path, help="CSV, XLSX or JSON Lines")
        parser.add_argument("--json", action="store_true", help="print the ranking as JSON")
        parser.add_argument("--out", metavar="REPORT.html", type=Path, help="also write a report")
        parser.add_argument("--seed", type=int, default=1, help="of the bootstrap (default: 1)")
        columns = parser.add_argument_group("where the columns are not recognised")
        for role in HEADERS:
            columns.add_argument(option_for(role), metavar="NAME")
        columns.add_argument(
            "--raters", metavar="A,B,C", type=names, default=(), help="one column for each"
        )
        columns.add_argument("--no-cases", action="store_true", help="no two votes share a case")
        columns.add_argument("--sheet", metavar="NAME")
        values = parser.add_argument_group("where the winners are not recognised (repeatable)")
        for name in ("--a-wins", "--b-wins", "--tie"):
            values.add_argument(name, metavar="VALUE", action="append")
        values.add_argument("--winner-is-name", action="store_true", help="a system, not a side")

    def run(self, options: Namespace) -> None:
        if options.seed < 0:
            raise Refusal("--seed takes a whole number, 0 or more.")
        if options.out and options.out.suffix.lower() not in (".html", ".htm"):
            raise Refusal("--out writes a web page, so its name must end in .html.")
        file = read_votes(options.votes, _layout(options))
        notes = _notes(file)
        for note in notes:
            self.tell(note)
        ranking = compute_ranking(file.votes, file.names, options.seed)
        if options.out:
            write_file(
                options.out, [standalone(ranking_report(options.votes.name, ranking, notes))]
            )
            self.tell(f"Wrote {options.out}.")
        if options.json:
            self.say(json.dumps(_plain(ranking, file), indent=2, allow_nan=False))
        else:
            self.say("\n".join(ranking_lines(ranking)))


def _layout(options: Namespace) -> Layout:
    outcomes: dict[str, float] = {}
    for values, points in ((options.a_wins, 1.0), (options.b_wins, 0.0), (options.tie, 0.5)):
        for value in values or ():
            if outcomes.setdefault(folded(value), points) != points:
                raise Refusal(f"The winner {quoted(value)} is given two meanings.")
    if options.no_cases and options.case_column:
        raise Refusal("Use --case-column or --no-cases, not both.")
    if options.winner_is_name and (options.a_wins or options.b_wins):
        raise Refusal("With --winner-is-name, leave out --a-wins and --b-wins.")
    columns = {role: name for role in HEADERS if (name := getattr(options, f"{role}_column"))}
    return Layout(
        columns, outcomes, options.winner_is_name, options.no_cases, options.sheet, options.raters
    )


def _notes(file: VoteFile) -> list[str]:
    notes = list(file.notes)
    if read := [f"{quoted(name)} as {role}" for role, name in file.columns.items() if name != role]:
        notes.append(f"Read {', '.join(read)}.")
    if file.blank:
        notes.append(f"Left out: {counted(file.blank, 'row')} without a winner.")
    if file.same_system:
        notes.append(f"Left out: {counted(file.same_system, 'vote')} of a system against itself.")
    return notes


def _plain(ranking: Ranking, file: VoteFile) -> dict[str, Any]:
    results, details = asdict(ranking.results), asdict(ranking.details)
    return {
        "format": 1,
        **{name: results[name] for name in ("systems", "winner", "status", "votes", "cases")},
        **{
            name: results[name] for name in ("regularised", "regularised_replicates", "comparisons")
        },
        **{name: details[name] for name in ("bias", "reviewer_range")},
        "few_cases": ranking.few_cases,
        "left_out": {"blank": file.blank, "same_system": file.same_system},
        "replicates": REPLICATES,
        "seed": ranking.seed,
    }
