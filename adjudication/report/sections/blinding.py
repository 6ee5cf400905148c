"""Whether blinding held, by the reviewers' guesses, and what they were shown."""

from collections.abc import Sequence

from adjudication.document.blocks import Blocks, Fold, folded, note, paragraph, warning
from adjudication.document.numbers import count, percent
from adjudication.document.tables import Table, numbers, table, texts
from adjudication.document.text import (
    Text,
    say,
    small,
    strong,
    tally,
    tally_of,
    words,
)
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.compute import Report
from adjudication.report.conduct.guesses import GuessCount, Guesses, RatingsByGuess
from adjudication.report.sections.cautions import blinding_cautions
from adjudication.report.sections.estimates import estimate, plot, share
from adjudication.report.sections.phrases import condition_note, titled, with_unit, writer_of
from annotate.wording import counted

_SEEN = {
    "uniform": "Answers were put into one house style and kept their structure (headings, lists "
    "and tables), as a form that rates presentation needs. That hides their formatting, but not "
    "their layout, length or wording.",
    "plain": "Answers were flattened into plain paragraphs. That hides their formatting and "
    "layout, but not their length or wording.",
    "verbatim": "Answers were shown verbatim, in their own formatting, layout and wording.",
}
_RATED = {"yes_no": "Rated “yes”", "harm": "Rated severe"}


def blinding_of(report: Report) -> Blocks:
    study, after = report.study, report.first_reviews_after_guessing
    if imported := report.progress.imported:
        yield warning(
            "This section is about the study’s own panel only. What the raters of the "
            f"{counted(imported, 'imported review')} saw or knew is not recorded."
        )
    if report.guesses:
        yield paragraph(_verdict(report.guesses))
    elif study.state == "unblinded":
        yield paragraph(
            "No reviewer",
            bool(report.exclusions and report.exclusions.guesses) and "whose reviews count",
            "guessed who wrote an answer, so whether blinding held was not measured.",
        )
    else:
        yield paragraph(
            say("Reviewers have made {} at who wrote an answer.", _guessed(study.guesses_made)),
            "Guesses are scored when the study is unblinded.",
        )
    if study.guesses_made and after is not None:
        yield paragraph(
            f"Ratings given after a guess: {after:,} of "
            f"{counted(report.progress.first_reviews, 'first review')} came from reviewers who "
            "had already guessed."
        )
    if recognised := study.skips.get("recognised"):
        yield paragraph(
            f"Reviewers handed back {counted(recognised, 'assignment')} because they knew who "
            "wrote an answer."
        )
    yield paragraph(_SEEN[study.style], report.handling.says)
    yield from blinding_cautions(report)
    if report.guesses:
        yield from folded("The guesses in detail", _guesses(report.guesses, report))
    if rows := report.words_removed:
        idle = not any(row.words_removed for row in rows)
        removed = table(
            "Words removed",
            texts("System", (row.system for row in rows)),
            numbers("Words removed", (count(row.words_removed) for row in rows), idle=idle),
            numbers("Words shown", (count(row.words) for row in rows)),
            numbers("Answers shortened", (tally_of(r.answers_shortened, r.answers) for r in rows)),
            caption="Words removed, such as self-identification and empty openers",
        )
        yield Fold("Words removed", (removed,))


def _verdict(guesses: Guesses) -> Text:
    theirs, total = "Reviewers’ guesses at who wrote the answers", guesses.total
    if guesses.verdict == "consistent":
        verdict = say("{} are {}.", theirs, strong("consistent with blinding"))
    elif guesses.verdict == "in_doubt":
        verdict = say("{} put {}.", theirs, strong("blinding in doubt"))
    elif guesses.right_but_untested:
        verdict = say(
            "The check of blinding is inconclusive for want of an interval, but {}. Do not assume "
            "that blinding held.",
            strong("most guesses were right"),
        )
    else:
        verdict = say("The check of blinding is {}.", strong("inconclusive"))
    return words(
        verdict,
        say(
            "Of {} among {}, {} right, {} wrong and {} “don’t know”; mean Bang index",
            _guessed(total.guesses),
            counted(len(guesses.sources), "source"),
            *map(tally, (total.right, total.wrong, total.dont_know)),
        ),
        estimate(guesses.bang_mean) + ", where 0 is chance and 1 is always right.",
    )


def _guessed(number: int) -> Text:
    return tally(number) + f" guess{'es' * (number != 1)}"


def _guesses(guesses: Guesses, report: Report) -> Blocks:
    if guesses.in_line_ups:
        yield paragraph(
            f"In {guesses.in_line_ups:,} of these, the reviewer saw no names, and chose from a "
            "line-up of answers to other cases the one that seemed to have the same source. The "
            "guess is that answer’s system."
        )
    yield paragraph(
        "James’s index, where 0.5 is chance, 0 is always right and 1 is always “don’t know”, is",
        estimate(guesses.james) + ".",
        say("The share of “don’t know” is {}.", share(guesses.dont_know_share)),
        guesses.left_out
        and f"Guesses left out because the source was not among the options: {guesses.left_out:,}.",
    )
    if guesses.cases < FEW_CASES and not report.few_cases:
        cases = counted(guesses.cases, "case")
        yield warning(f"The guesses cover only {cases}. Read these figures as rough.")
    yield from _by_source(guesses)
    yield from _counts("Reviewer", guesses.by_reviewer)
    yield from _counts("Confidence", guesses.by_confidence)
    yield from _counts("Cue", guesses.by_cue, guesses.cues_not_shown)
    if guesses.ratings:
        caution = paragraph(
            "A rating can cause a guess as easily as a guess a rating. These figures describe, "
            "and correct nothing."
        )
        tables = (_ratings(each, report) for each in guesses.ratings if each.guesses)
        yield Fold("Ratings by guess", (caution, *tables))


def _by_source(guesses: Guesses) -> Blocks:
    sources = guesses.sources
    names = [row.name for row in sources]
    indices = [*(row.bang for row in sources), guesses.bang_mean]
    in_all = words(tally(guesses.total.guesses), small(tally(guesses.cases, "case")))
    yield table(
        "Bang index by source",
        texts("True source", [*names, "Unweighted mean"]),
        numbers("Bang index", map(estimate, indices)),
        plot(indices, -0.2, 0.2),
        numbers("Guesses", [*(tally(row.guesses) for row in sources), in_all]),
    )
    yield note(
        guesses.among_some
        and "Not every guess offered every source, so each source is set against each rival in "
        "the guesses that offered both.",
        "A favourite guess raises one source’s index even when nobody can tell, so the mean "
        "decides: an interval inside ±0.2 is consistent with blinding, one wholly outside puts it "
        "in doubt, and anything else is inconclusive.",
    )
    rows = [
        [strong(tally(n)) if guess == truth else tally(n) for guess, n in enumerate(row.guessed_as)]
        for truth, row in enumerate(sources)
    ]
    yield table(
        "What was guessed",
        texts("True source", names),
        *(numbers(guess, (r[at] for r in rows)) for at, guess in enumerate([*names, "Don’t know"])),
        caption="What was guessed",
    )


def _counts(heading: str, rows: Sequence[GuessCount], not_shown: int = 0) -> Blocks:
    if rows:
        name = f"Guesses by {heading.lower()}"
        counts = table(
            name,
            texts(heading, (row.label for row in rows)),
            numbers("Right", (tally(row.right) for row in rows)),
            numbers("Wrong", (tally(row.wrong) for row in rows)),
            numbers("Don’t know", (tally(row.dont_know) for row in rows)),
        )
        rest = note(f"These are the commonest. Not shown: {not_shown:,} more.")
        yield Fold(name, (counts, rest) if not_shown else (counts,))


def _ratings(described: RatingsByGuess, report: Report) -> Table:
    question, rows = described.question, described.guesses
    title = titled(question, report)
    heading, write = with_unit("Mean rating", question), writer_of(question)
    if not question.has_mean:
        heading, write = _RATED.get(question.type, "Votes won, a tie as half"), percent
    return table(
        f"Ratings by guess: {title}",
        texts("The reviewer guessed", ("Don’t know" if r.guess is None else r.guess for r in rows)),
        numbers(heading, (estimate(row.mean, write) for row in rows)),
        numbers("First ratings", (tally(row.ratings) for row in rows)),
        caption=words(title, condition_note(question)),
    )
