import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from adjudication.document.numbers import decimal, percent, rank
from adjudication.external.files.as_json import ranking_figures
from adjudication.external.files.figures import notes_on, ranking_in
from adjudication.external.files.votes import Layout, outcomes_of, read_votes
from adjudication.report.details.preferences import Bias
from adjudication.report.details.ranking import Ranking
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.stats.estimate import Estimate
from annotate.wording import counted
from cases.importing.ratings.vote_words import HEADERS
from cases.tables.problems import printable
from frontend.management.base import AnnotateCommand, names
from frontend.management.files import require_html, write_file
from frontend.management.rating_options import add_reading_options, columns_of, hinting, title_of
from frontend.reporting.standalone import standalone


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the ranking as JSON")
        parser.add_argument("--out", metavar="REPORT.html", type=Path, help="also write a report")
        parser.add_argument("--seed", type=int, default=1, help="of the bootstrap (default: 1)")
        add_reading_options(parser, "VOTES", [*HEADERS])
        parser.add_argument("--no-cases", action="store_true", help="no two votes share a case")
        parser.add_argument(
            "--systems", metavar="A,B", type=names, default=(), help="if all votes are on these"
        )
        values = parser.add_argument_group("where the winners are not recognised (repeatable)")
        for name in ("--a-wins", "--b-wins", "--tie"):
            values.add_argument(name, metavar="VALUE", action="append")
        values.add_argument("--winner-is-name", action="store_true", help="a system, not a side")

    def run(self, options: Namespace) -> None:
        require_html(options.out)
        with hinting(self, "rank", options):
            file = read_votes(options.files, _layout(options))
        notes = [*file.reading.lines(), *(n for each in file.questions for n in notes_on(each))]
        for note in notes:
            self.tell(note)
        found = ranking_in(file, options.seed)
        if options.out:
            write_file(options.out, [standalone(found.blocks(title_of(options.files)))])
            self.tell(f"Wrote {options.out}.")
        if options.json:
            self.say(json.dumps(ranking_figures(found), indent=2, allow_nan=False))
            return
        for number, (votes, ranking) in enumerate(found.questions):
            if votes.name:
                self.say("\n" * bool(number) + printable(votes.name))
            self.say("\n".join(ranking_lines(ranking)))


def _layout(options: Namespace) -> Layout:
    outcomes = outcomes_of(options.a_wins or (), options.b_wins or (), options.tie or ())
    columns = columns_of(options, [*HEADERS])
    return Layout(columns, outcomes, options.winner_is_name, options.no_cases, options.systems)


def ranking_lines(ranking: Ranking) -> Iterator[str]:
    results, bias = ranking.results, ranking.details.bias
    yield f"{counted(results.votes, 'vote')} on {counted(results.cases, 'case')}.\n"
    yield from _table(results)
    yield "\nStrength (Bradley-Terry) is 0 for the average system; a lead of 1 is odds of 2.7 to 1."
    yield "Brackets are 95% intervals. A rank gives every place that the data leave open.\n"
    yield from _conclusion(results)
    if ranking.few_cases:
        yield "Some of these figures rest on fewer than 30 cases. Read them as rough."
    if bias:
        yield from _bias(bias)
    if (spread := ranking.details.reviewer_range) and results.status != "disconnected":
        yield (
            f"With each of {spread.reviewers:,} raters left out in turn, another system leads "
            f"{counted(spread.leader_changes, 'time')}."
        )


def _table(results: PreferenceResults) -> Iterator[str]:
    rows = [("System", "Rank", "Strength", "Preferred in", "Won-tied-lost", "Cases")]
    for row in results.systems:
        within = f" in set {row.component}" if results.status == "disconnected" else ""
        counts = (row.win_share.count, row.tie_share.count, row.loss_share.count)
        strength, preferred = _figure(row.strength), _figure(row.win_share, percent)
        place, tally = rank(row.rank) + within, "-".join(map(str, counts))
        rows.append((printable(row.name), place, strength, preferred, tally, f"{row.cases:,}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()


def _conclusion(results: PreferenceResults) -> Iterator[str]:
    if results.winner:
        yield f"{printable(results.winner)} ranks first: significantly better than every other."
    else:
        yield "No winner is named: no system was shown to be better than all the others."
    if results.status == "disconnected":
        yield "Some systems never met the rest. Strengths and ranks hold only within each set."
    if results.regularised:
        yield "Strengths are regularised: one imaginary tie was added to each compared pair."
    if results.regularised_replicates:
        yield (
            f"In {results.regularised_replicates:,} of the resamples some systems won every vote, "
            "so the intervals allow for losses that were not seen."
        )


def _bias(bias: Bias) -> Iterator[str]:
    unknown = "cannot be told apart from the systems"
    yield f"Effect of being shown first: {_figure(bias.position) if bias.position else unknown}."
    if bias.has_lengths:
        yield f"Effect of length: {_figure(bias.length) if bias.length else unknown}."
    if bias.order_changes:
        yield "Allowing for that changes the order of the estimates; --out and --json give both."


def _figure(estimate: Estimate, write: Callable[[float], str] = decimal) -> str:
    if estimate.value is None:
        return f"undefined: {NO_VALUE[estimate.reason or 'empty_denominator']}"
    if estimate.ci is None:
        why = NO_INTERVAL[estimate.ci_reason or "few_cases"]
        return f"{write(estimate.value)} (no interval: {why})".replace("−", "-")
    shown = f"{write(estimate.value)} ({write(estimate.ci[0])} to {write(estimate.ci[1])})"
    return shown.replace("−", "-")
