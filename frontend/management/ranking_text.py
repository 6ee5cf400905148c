"""A ranking as lines for a terminal."""

from collections.abc import Callable, Iterator

from adjudication.document.numbers import decimal, percent, rank
from adjudication.report.details.preferences import Bias
from adjudication.report.details.ranking import Ranking
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.stats.estimate import Estimate
from annotate.wording import counted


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
        rows.append(
            (
                _printable(row.name),
                rank(row.rank) + within,
                _figure(row.strength),
                _figure(row.win_share, percent),
                "-".join(map(str, counts)),
                f"{row.cases:,}",
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "  ".join(map(str.ljust, cells, widths)).rstrip()


def _conclusion(results: PreferenceResults) -> Iterator[str]:
    if results.winner:
        yield f"{_printable(results.winner)} ranks first: significantly better than every other."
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


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
