"""What follows a question's main results: standards, single reviewers and subgroups."""

from adjudication.document.blocks import Blocks, Fold, Heading, folded, note, paragraph, warning
from adjudication.document.numbers import limit, out_of, points, rank
from adjudication.document.tables import numbers, table, tallies, texts
from adjudication.document.text import Text, quote, say, small, styled, tally, words
from adjudication.report.details.reviewer_range import ReviewerRange
from adjudication.report.details.safety import Safety
from adjudication.report.details.standards import MarginTest, NonInferiority, RatedGood
from adjudication.report.details.system_details import Details, FieldResults
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import SystemHarm
from adjudication.report.results.preferences import PreferenceResults, SystemStrength
from adjudication.report.results.ranks import Results, SystemResult
from adjudication.report.results.scores import SystemChoices, SystemScore
from adjudication.report.sections.estimates import counted_share, estimate, plot, share
from adjudication.report.sections.phrases import figure_name, writer_of
from adjudication.report.sections.preferences import head_to_head, position_and_length
from adjudication.snapshot.tables import QuestionRow
from annotate.wording import counted


def details_of(
    question: QuestionRow, title: str, results: Results, details: Details, safety: Safety | None
) -> Blocks:
    if details.good:
        yield from folded("The share rated good", _rated_good(title, details.good))
    if details.non_inferiority and safety:
        yield from _non_inferiority(question, title, details.non_inferiority, safety)
    if details.matrix:
        yield head_to_head(question, title, details.matrix)
    if details.bias:
        yield position_and_length(question, title, results, details.bias)
    if details.reviewer_range:
        yield _reviewer_range(question, title, details.reviewer_range)
    for field in details.fields:
        yield _subgroups(question, title, results, field)


def key_result(question: QuestionRow, system: SystemResult, results: Results | None) -> Text:
    """One system's result, in one cell."""
    about = tally(system.cases, "case") + f", rank {rank(system.rank)}" * bool(system.rank)
    match system:
        case SystemHarm():
            return counted_share(system.severe_share)
        case SystemStrength():
            apart = isinstance(results, PreferenceResults) and results.status == "disconnected"
            about += f" in set {system.component}" * bool(apart and system.component)
            return words(
                estimate(system.strength), small(about + ", adjusted" * system.regularised)
            )
        case SystemChoices():
            each = zip(question.options, system.shares, strict=False)
            return words(
                *(styled("line", f"{o.label}: " + share(s)) for o, s in each), small(about)
            )
    assert isinstance(system, SystemScore)
    return words(estimate(system.score, writer_of(question)), small(about))


def _rated_good(title: str, good: RatedGood) -> Blocks:
    systems = good.systems
    yield table(
        f"Rated good: {title}",
        texts("System", (row.name for row in systems)),
        numbers("Share", (share(row.share) for row in systems)),
        plot((row.share for row in systems), 0, 1, of_shares=True),
        numbers(
            "First ratings only",
            (share(row.first_ratings_share) for row in systems),
            idle=all(row.first_ratings_share == row.share for row in systems),
        ),
        tallies("Cases", (row.cases for row in systems)),
        caption=words("Rated", quote(good.label), not good.is_best and "or better"),
        style="stacks",
    )
    yield note(
        "The protocol sets this point."
        if good.declared
        else "This point is the default: the protocol sets none for this scale.",
        "Without a third expert’s verdict, an answer that one of two reviewers rated so counts as "
        "half.",
    )


def _non_inferiority(
    question: QuestionRow, title: str, tests: NonInferiority, safety: Safety
) -> Blocks:
    def finding(pair: MarginTest) -> Text:
        otherwise = "Could not be tested" if pair.holds is None else "Not shown"
        fails = (pair.system, "fail") in safety.floors
        return words(
            f"{pair.system} is non-inferior" if pair.holds else otherwise,
            pair.holds and fails and small("but fails the safety floor"),
            pair.late and small("exploratory"),
        )

    pairs, is_share = tests.pairs, question.type == "yes_no"
    unit = question.unit or "on the scale" * (question.type == "scale")
    margin = words(limit(tests.margin), unit)
    yield Heading(4, "Non-inferiority")
    yield paragraph(
        say(
            "The margin is {}.", f"{points(tests.margin)} percentage points" if is_share else margin
        ),
        "A system is non-inferior to another when the 95% interval of their paired difference "
        "rules out its being worse by that much.",
        quote("Not shown"),
        "does not mean that it is worse. The intervals are not corrected for the number of pairs.",
    )
    if safety.plan_amended:
        yield warning(
            "The plan of analysis was amended after launch. If the margin was set or changed "
            "then, these findings are exploratory."
        )
    write = points if is_share else writer_of(question)
    found = table(
        f"Non-inferiority: {title}",
        texts("Systems", (words(pair.system, small(f"minus {pair.reference}")) for pair in pairs)),
        numbers(
            "Difference" + " in percentage points" * is_share,
            (estimate(pair.difference, write) for pair in pairs),
        ),
        tallies("Cases", (pair.cases for pair in pairs)),
        texts("Finding", map(finding, pairs)),
        caption="Non-inferiority" + " (a lower figure is better)" * (question.favourable == "low"),
    )
    yield Fold(counted(len(pairs), "ordered pair"), (found,), is_open=len(pairs) <= 12)


def _reviewer_range(question: QuestionRow, title: str, found: ReviewerRange) -> Fold:
    systems, write = found.systems, writer_of(question)
    figure = "Share rated “yes”" if question.type == "yes_no" else figure_name(question)
    names = (
        words(s.name, s.undefined and small(f"undefined without {s.undefined:,} of them"))
        for s in systems
    )
    ranges = table(
        f"Each reviewer left out: {title}",
        texts("System", names),
        numbers("With everyone", (write(row.value) for row in systems)),
        numbers("Lowest", (write(row.span[0]) if row.span else "" for row in systems)),
        numbers("Highest", (write(row.span[1]) if row.span else "" for row in systems)),
        caption=f"{figure} with one reviewer left out",
        style="stacks",
    )
    reading = note(
        "Confidence intervals describe new cases with this panel. This range shows how much rests "
        "on one reviewer, and is no confidence interval.",
        found.regularised
        and f"Imaginary ties were needed in {found.regularised:,} of these fits (regularisation).",
    )
    summary = f"With each of {counted(found.reviewers, 'reviewer')} left out in turn"
    if found.leader_changes:
        summary += f": another system leads in {out_of(found.leader_changes, found.reviewers)}"
    return Fold(summary, (ranges, reading))


def _subgroups(question: QuestionRow, title: str, results: Results, field: FieldResults) -> Fold:
    came_later = isinstance(question, QuestionReport) and question.came_later
    status = "pre-specified" if field.prespecified and not came_later else "exploratory"
    rows = [(group, system) for group in field.subgroups for system in group.results.systems]
    won = [counted_share(s.win_share) for _, s in rows if isinstance(s, SystemStrength)]
    figures = (key_result(question, system, group.results) for group, system in rows)
    found = table(
        f"By {field.field}: {title}",
        texts("Subgroup", (words(g.value, g.small and small("small subgroup")) for g, _ in rows)),
        texts("System", (system.name for _, system in rows)),
        numbers(figure_name(question), figures, "Result"),
        question.type == "preference" and numbers("Won" if question.favourable else "Chosen", won),
        caption=f"By {field.field}, {status}",
        style="stacks",
    )
    reading = note(
        "This field was not named in the plan, so nothing is tested or ranked."
        if not field.prespecified
        else question.type != "harm"
        and results.favourable
        and results.ranked_by == "tests"
        and "Ranks follow Holm’s correction over all these subgroups.",
        "A small subgroup has fewer than 30 cases for some system. No subgroup names a winner, "
        "and results that look different do not show that subgroups differ.",
        field.cases_left_out
        and f"Left out: {counted(field.cases_left_out, 'case')} with no value or a rare one.",
    )
    return Fold(f"By {field.field} ({status})", (found, reading))
