"""Reviews that count in no other figure: excluded reviewers', and a pilot's key holder's."""

from adjudication.document.blocks import Blocks, Bullets, paragraph
from adjudication.document.tables import Table, numbers, table, texts
from adjudication.document.text import Text, quote, small, tally, words
from adjudication.report.compute import Report
from adjudication.report.details.set_apart import Exclusions, Unblinded, WithAndWithout
from adjudication.report.sections.details import key_result
from adjudication.report.sections.estimates import estimate, share
from adjudication.report.sections.phrases import (
    condition_note,
    figure_name,
    quoted,
    rated_unit,
    titled,
    with_unit,
)
from annotate.wording import counted


def excluded_reviewers(exclusions: Exclusions, report: Report) -> Blocks:
    yield Bullets(
        tuple(
            f"{row.reviewer}, with {counted(row.reviews, 'review')} "
            f"({counted(row.first_reviews, 'first review')}): " + quote(row.reason)
            for row in exclusions.reviewers
        )
    )
    if not (rows := exclusions.questions):
        yield paragraph("They submitted no review, so no figure changes.")
        return
    guesses = f", their guesses ({exclusions.guesses:,})" * bool(exclusions.guesses)
    rest = " and the verdicts and disputes that rested on them"
    if exclusions.refilled:
        rest = ". Their items were settled without them"
    yield paragraph(
        f"The rest of this report leaves out their reviews{guesses}{rest}.",
        "Harm that they flagged still goes to a third expert, and counts unless it is overruled."
        if exclusions.refilled and report.escalations
        else report.asks_about_harm
        and "A severe flag by anyone else still counts, and counts again if the verdict that "
        "overruled it is left out.",
        "Excluding someone for disagreeing raises agreement by itself, so read both columns.",
    )
    yield _both_ways(
        "Agreement with and without excluded reviewers",
        "Agreement between reviewers (alpha)",
        "Question",
        [_alphas(row, report) for row in rows],
    )
    yield from (_results(row, report) for row in rows if row.systems)


def _alphas(row: WithAndWithout, report: Report) -> tuple[Text, ...]:
    unit = rated_unit(row.question, report)
    both = (row.question.agreement, row.agreement_with)
    alphas = (words(estimate(a.alpha), small(tally(a.pairable_items, unit))) for a in both)
    return titled(row.question, report), *alphas


def _results(row: WithAndWithout, report: Report) -> Table:
    question, main, other = row.question, row.question.results, row.results_with
    rows: list[tuple[Text, ...]] = [
        (one.name, key_result(question, one, main), key_result(question, same, other))
        for one, same in row.systems
    ]
    if question.primary and main and main.has_ranks and main.ranked_by == "tests":
        winners = ((each and each.announced_winner) or "None named" for each in (main, other))
        rows.append(("Winner", *winners))
    mean = with_unit("Mean", question) if question.type == "number" else "Mean score"
    caption = words(
        f"{figure_name(question, mean)}:", quoted(question, report), condition_note(question)
    )
    name = f"With and without excluded reviewers: {titled(question, report)}"
    return _both_ways(name, caption, "System", rows)


def _both_ways(name: str, caption: Text, heading: str, rows: list[tuple[Text, ...]]) -> Table:
    names, without, with_them = zip(*rows, strict=True)
    return table(
        name,
        texts(heading, names),
        numbers("Without them, as reported", without, "Without them"),
        numbers("With them", with_them),
        caption=caption,
        style="stacks both-ways",
    )


def unblinded_reviews(unblinded: Unblinded, report: Report) -> Blocks:
    yield paragraph(
        f"A coordinator who held the key made {counted(unblinded.reviews, 'review')}, beside the "
        "panel’s. They are in no other figure, verdict or dispute. They can show whether the form "
        "is understood alike, and are no evidence about the systems."
    )
    rows = [(q, row) for q in report.questions for row in unblinded.questions if row.name == q.name]
    same = (row.same_response for _, row in rows)
    yield table(
        "The coordinator beside the panel",
        texts("Question", (titled(question, report) for question, _ in rows)),
        numbers(
            "Same response as a first review",
            (words(share(each), small(counted(each.total, "comparison"))) for each in same),
        ),
        caption="The coordinator beside the panel",
    )
    for question, row in rows:
        if (results := row.results) and results.cases:
            yield table(
                f"Unblinded: {titled(question, report)}",
                texts("System", (system.name for system in results.systems)),
                numbers(
                    f"{figure_name(question)}, by the coordinator alone",
                    (key_result(question, system, results) for system in results.systems),
                ),
                caption="Unblinded: " + quoted(question, report),
            )
