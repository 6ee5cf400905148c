"""Votes and strengths, head to head, and whether position or length swayed them."""

from collections.abc import Sequence

from adjudication.document.blocks import Blocks, Bullets, Fold, note, paragraph, warning
from adjudication.document.numbers import percent, rank
from adjudication.document.tables import Cell, Table, numbers, table, texts
from adjudication.document.text import Text, say, small, strong, tally, words
from adjudication.report.details.preferences import Bias, MatrixBlock, Meeting
from adjudication.report.results.preferences import PreferenceResults, SystemStrength
from adjudication.report.results.ranks import Results
from adjudication.report.sections.estimates import counted_share, estimate, plot
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share
from annotate.wording import counted

DISCONNECTED = warning(
    strong("There is no overall ranking."),
    "Some systems were never compared with the rest, even indirectly. Strengths and ranks hold "
    "only within each set.",
)


def preferences(
    question: QuestionRow, title: str, results: PreferenceResults, omitted: Text = ""
) -> Blocks:
    if question.favourable == "low":
        yield paragraph(
            "On this question the answer that a reviewer chose loses. Wins and strengths below "
            "count it that way."
        )
    if results.status == "disconnected":
        yield DISCONNECTED
    if results.regularised:
        yield warning(
            strong("Strengths are adjusted."),
            "A system, or a set of systems, won every vote against the rest, so the size of that "
            "lead cannot be estimated. One imaginary tie was added to each compared pair "
            "(regularisation), so trust the counts more than the size of the gaps.",
        )
    yield (_votes if len(results.systems) == 2 else _strengths)(question, title, results)
    both_bad = "; “both bad” counts as a tie" * results.offers_both_bad
    yield note(
        say(
            "From {} on {}{}.",
            tally(results.votes, "first vote"),
            tally(results.cases, "case"),
            both_bad,
        ),
        "Strength (Bradley-Terry) is 0 for the average system, and a lead of 1 means odds of 2.7 "
        "to 1.",
        omitted,
        results.same_system_votes
        and f"Left out: {counted(results.same_system_votes, 'vote')} between two answers of one "
        "system.",
        results.regularised_replicates
        and any(row.strength.ci for row in results.systems)
        and f"In {results.regularised_replicates:,} of the resamples, some systems won every vote "
        "against the rest, so the intervals allow for losses that were not seen.",
    )


def _votes(question: QuestionRow, title: str, results: PreferenceResults) -> Table:
    won = "won" if question.favourable else "was chosen"
    rows: list[tuple[str, Share, Text, str]] = [
        (f"{row.name} {won}", row.win_share, estimate(row.strength), rank(row.rank))
        for row in results.systems
    ]
    if results.offers_tie or results.offers_both_bad:
        both_bad = "Tie, or both bad" if results.offers_tie else "Both bad"
        neither = both_bad if results.offers_both_bad else "Tie"
        rows.insert(1, (neither, results.systems[0].tie_share, "", ""))
    outcomes, shares, strengths, ranks = zip(*rows, strict=True)
    return table(
        f"Votes: {title}",
        texts("Outcome", outcomes),
        numbers("Share of votes", map(counted_share, shares)),
        plot(shares, 0, 1, of_shares=True),
        numbers("Strength", strengths),
        results.has_ranks and numbers("Rank", ranks),
        style="stacks",
    )


def _strengths(question: QuestionRow, title: str, results: PreferenceResults) -> Table:
    def named(row: SystemStrength) -> Text:
        about = tally(row.cases, "case")
        if results.status == "disconnected" and row.component:
            about += f", set {row.component}{', adjusted' * row.regularised}"
        return words(row.name, small(about))

    systems = results.systems
    won = {"high": "Preferred in", "low": "Won", None: "Chosen"}[question.favourable]
    lost = "Lost" if question.favourable else "Not chosen"
    return table(
        f"Strengths: {title}",
        texts("System", map(named, systems)),
        results.has_ranks and numbers("Rank", (rank(row.rank) for row in systems)),
        numbers("Strength", (estimate(row.strength) for row in systems)),
        plot((row.strength for row in systems), 0),
        numbers(won, (counted_share(row.win_share) for row in systems), new_line=True),
        (results.offers_tie or results.offers_both_bad)
        and numbers("Tied", (counted_share(row.tie_share) for row in systems)),
        numbers(lost, (counted_share(row.loss_share) for row in systems)),
        style="stacks",
    )


def head_to_head(question: QuestionRow, title: str, matrix: Sequence[MatrixBlock]) -> Fold:
    won = "won by" if question.favourable else "that chose"
    tables = (
        table(
            f"Head to head, part {number}: {title}",
            texts("System", (name for name, _ in block.rows)),
            *(
                numbers(opponent, (_meeting(met[place]) for _, met in block.rows))
                for place, opponent in enumerate(block.opponents)
            ),
            caption=f"Share of votes {won} the row’s system against the column’s"
            + f", part {number} of {len(matrix)}" * (len(matrix) > 1),
        )
        for number, block in enumerate(matrix, 1)
    )
    key = note(
        "A tie counts as half, and darker is more. The counts are wins, ties and losses. An empty "
        "cell has no votes. A pair has no interval if its cases are too few or too alike."
    )
    return Fold("Head to head", (*tables, key))


def _meeting(met: Meeting | None) -> Cell:
    if met is None or met.share.value is None:
        return Cell()
    interval = " to ".join(map(percent, met.share.ci or ())) or "no interval"
    votes = say("{}–{}–{}", *map(tally, (met.won, met.tied, met.lost)))
    said = words(percent(met.share.value), small(f"({interval})"), small(votes))
    return Cell(said, heat=round(4 * met.share.value))


def position_and_length(question: QuestionRow, title: str, results: Results, bias: Bias) -> Fold:
    summary = "Position and length" if bias.has_lengths else "Position"
    is_open = question.primary and (bias.length_shown or bias.position_shown)
    return Fold(summary, tuple(_swayed(question, title, results, bias)), is_open)


def _swayed(question: QuestionRow, title: str, results: Results, bias: Bias) -> Blocks:
    one = "length" if bias.length else "position"
    both = bias.position and bias.length
    found = [_position(question, bias), *[_length(question, bias)] * bias.has_lengths]
    if bias.systems and results.favourable:
        order = "The order of the estimates"
        found.append(
            words(
                strong(f"{order} changes") if bias.order_changes else f"{order} stays the same",
                f"after allowing for {'both' if both else one}.",
                results.ranked_by == "tests"
                and "The adjusted ranks show which differences hold then.",
            )
        )
    yield Bullets(tuple(found))
    if bias.systems:
        yield _allowing_for("position and length" if both else one, title, results, bias)


def _position(question: QuestionRow, bias: Bias) -> Text:
    if not bias.position:
        return (
            "The effect of position cannot be told apart from the systems, because they did not "
            "change sides, or no side was recorded."
        )
    side = "first (on the left)" if (bias.position.value or 0) > 0 else "second (on the right)"
    won = "won" if question.favourable else "was chosen"
    return words(
        strong(f"The answer shown {side} {won} more often than its system explains.")
        if bias.position_shown
        else bias.position.ci and "No effect of position was shown.",
        say("Being shown first adds this to an answer’s strength: {}.", estimate(bias.position)),
    )


def _length(question: QuestionRow, bias: Bias) -> Text:
    if not bias.length:
        return (
            "Length is left out: its differences never vary, or follow entirely from system and "
            "side."
        )
    which = "Longer" if (bias.length.value or 0) > 0 else "Shorter"
    won = "won" if question.favourable else "were chosen"
    return words(
        strong(f"{which} answers {won} more often than their systems explain.")
        if bias.length_shown
        else bias.length.ci and "No effect of length was shown, which does not rule one out.",
        say(
            "The length coefficient is {}{}.",
            estimate(bias.length),
            bias.length.value is not None
            and "; an answer twice as long as the other has a third of that added to its strength",
        ),
    )


def _allowing_for(what: str, title: str, results: Results, bias: Bias) -> Fold:
    def ranked(strength: Estimate, places: tuple[int, int] | None) -> Text:
        return words(estimate(strength), places and small(f"rank {rank(places)}"))

    systems = bias.systems
    cases = [small(tally(results.system(row.name).cases, "case")) for row in systems]
    strengths = table(
        f"Allowing for bias: {title}",
        texts("System", map(words, (row.name for row in systems), cases)),
        numbers("Plain", (ranked(row.plain, row.plain_rank) for row in systems)),
        numbers("After allowing", (ranked(row.strength, row.rank) for row in systems)),
        plot((row.strength for row in systems), 0),
        caption=f"Strengths, plain and allowing for {what}",
        style="stacks",
    )
    since = ", since a longer answer may really say more" if bias.length else ""
    reading = note(
        f"The plain strengths are the result; this is a check on them{since}.",
        bias.regularised
        and "Both include one imaginary tie for each compared pair (regularisation).",
        bias.one_step
        and "With this many votes, each resample is approximated by one step from the full fit.",
    )
    is_open = bias.order_changes and len(systems) <= 8
    return Fold(f"The ranking after allowing for {what}", (strengths, reading), is_open)
