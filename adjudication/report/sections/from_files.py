"""Reports on ratings and votes that were collected elsewhere."""

from collections.abc import Mapping, Sequence

from adjudication.document.blocks import Blocks, Bullets, Heading, Section, paragraph
from adjudication.document.numbers import count, percent
from adjudication.document.tables import numbers, table, texts
from adjudication.document.text import say, strong
from adjudication.report.agreement.file_agreement import SEED, FileQuestion
from adjudication.report.details.ranking import QUESTION, Ranking
from adjudication.report.sections.comparisons import comparisons, conclusion
from adjudication.report.sections.details import details_of
from adjudication.report.sections.estimates import share
from adjudication.report.sections.phrases import BRACKETS, RANKS, capitalised
from adjudication.report.sections.preferences import preferences
from adjudication.report.sections.raters import ALPHA, among_raters, coefficient
from adjudication.report.sections.results import ROUGH
from adjudication.stats.bootstrap import REPLICATES
from annotate.wording import counted


def ranking_report(source: str, rankings: Mapping[str, Ranking], notes: Sequence[str]) -> Blocks:
    """`rankings` are by question."""
    seed = next(iter(rankings.values())).seed
    method = (
        "Strengths are maximum-likelihood Bradley-Terry log-odds, with a tie as half a win each. "
        f"Intervals come from {REPLICATES:,} resamples of whole cases (seed {seed}), and "
        "tests have Holm’s correction. The file’s first system is taken to have been shown first. "
        "The votes were collected elsewhere, so nothing is known here of their blinding."
    )
    yield Heading(1, f"Ranking of {source}")
    for number, (name, ranking) in enumerate(rankings.items()):
        anchor = f"results-{number + 1}" if number else "results"
        yield Section(anchor, name or "Results by system", tuple(_ranking(ranking, name)))
    yield Section("methods", "Methods", tuple(map(paragraph, (method, *notes))))


def _ranking(ranking: Ranking, name: str) -> Blocks:
    results, title = ranking.results, name or QUESTION.label
    yield paragraph(conclusion(QUESTION, results))
    yield from [ROUGH] * ranking.few_cases
    yield Heading(3, "Strengths")
    yield paragraph(RANKS, BRACKETS)
    yield from preferences(QUESTION, title, results)
    yield comparisons(QUESTION, title, results)
    yield from details_of(QUESTION, title, results, ranking.details, None)


def agreement_report(
    source: str, questions: Sequence[FileQuestion], notes: Sequence[str]
) -> Blocks:
    yield Heading(1, f"Agreement in {source}")
    yield paragraph(
        ALPHA,
        f"In brackets are 95% intervals, from {REPLICATES:,} resamples of whole cases with seed "
        f"{SEED}.",
        *notes,
        tone="muted",
    )
    for question in questions:
        yield Section("", question.label, tuple(_agreement(question)))


def _agreement(question: FileQuestion) -> Blocks:
    found, repeats = question.agreement, question.self_consistency
    alpha = strong(f"{capitalised(found.level)} alpha")
    yield paragraph(say("{} is {}.", alpha, coefficient(found.alpha)), found.meaning)
    if found.pairable_items:
        same, ties = coefficient(found.percent_agreement, percent), found.tie_share
        yield paragraph(
            say("Two reviewers gave the same response in {} of comparisons.", same),
            ties is not None and say("Neither answer was chosen in {} of the votes.", share(ties)),
            f"Ratings differed on {found.items_with_disagreement:,} of "
            f"{counted(found.pairable_items, 'item')}, from {counted(found.cases, 'case')}.",
        )
    if repeats.pairable_items:
        yield paragraph(
            f"On {counted(repeats.pairable_items, 'repeat')}, reviewers’ alpha with themselves is",
            coefficient(repeats.alpha) + ".",
        )
    if question.cautions:
        yield Bullets(tuple(question.cautions))
    if found.pairable_items and (rows := found.categories):
        yield table(
            f"Responses: {question.label}",
            texts("Response", (row.label for row in rows)),
            numbers(f"Ratings, of {found.pairable_ratings:,}", (count(r.ratings) for r in rows)),
            numbers(
                "Specific agreement", (coefficient(r.specific_agreement, percent) for r in rows)
            ),
            caption="Responses, and how often a second reviewer gave one when the first did",
        )
    yield from among_raters(question, question.label)
