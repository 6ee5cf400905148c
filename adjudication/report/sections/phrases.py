"""What many sections say in the same way: of a question, and of its figures."""

import math
from collections.abc import Sequence
from functools import partial

from adjudication.document.numbers import decimal, percent
from adjudication.document.text import Styled, joined, quote, say, small, tally, words
from adjudication.report.compute import Report
from adjudication.report.questions import QuestionReport
from adjudication.report.sections.estimates import Write
from adjudication.report.wording import listed
from adjudication.snapshot.tables import QuestionRow
from annotate.wording import counted

RANKS = "A rank such as “2 to 4” gives every place that the data leave open."
NO_FAIR_SAMPLE = (
    "A round reviews changed answers and earlier harms, so these figures are of no fair sample "
    "of either version’s answers."
)
BRACKETS = "Ranges in brackets are 95% confidence intervals."


def titled(question: QuestionRow, report: Report) -> str:
    return question.label + versions(question, report)


def quoted(question: QuestionRow, report: Report) -> Styled:
    return quote(question.label) + versions(question, report)


def versions(question: QuestionRow, report: Report) -> str:
    if len(report.form_versions) < 2:
        return ""
    named = listed(map(str, asked := question.form_versions))
    return f" (form versions {named}, pooled)" if asked[1:] else f" (form version {named})"


def rated_unit(question: QuestionRow, report: Report) -> str:
    """What a question's figures count. An item that shows a pair holds two rated answers."""
    if question.per_criterion:
        return "rated step" if question.per_step else "rated criterion"
    in_pairs = question.about == "answer" and report.study.kind == "pairwise"
    return "rated answer" if in_pairs else "item"


def asked_after(question: QuestionRow) -> Styled:
    if not (condition := question.condition):
        return Styled()
    responses = joined(" or ", map(quote, condition.responses))
    return say("Asked only after {} on {}", responses, quote(condition.question))


def condition_note(question: QuestionRow) -> Styled | None:
    return small(asked_after(question)) if question.condition else None


def excluded_reviews(report: Report) -> int:
    return report.exclusions.reviews if report.exclusions else 0


def left_out(question: QuestionReport) -> Styled:
    unjudged, not_asked, blanks = question.cannot_judge, question.not_asked, question.blanks
    return words(
        unjudged
        and say("Left out: {} of “cannot judge” in first reviews.", tally(unjudged, "response")),
        not_asked and f"Not asked: {counted(not_asked, 'time')} in first reviews.",
        blanks and f"Left out: {counted(blanks, 'blank response')}.",
    )


def writer_of(question: QuestionRow) -> Write:
    """Shares as percentages, and else enough decimals to show a hundredth of the range."""
    if question.type in ("yes_no", "harm", "choice"):
        return percent
    low, high = question.limits or (0, 1)
    return partial(decimal, places=max(2, 2 - math.floor(round(math.log10(high - low), 9))))


def figure_name(question: QuestionRow, mean: str = "Mean") -> str:
    """Of the one figure that sums up a system."""
    return {
        "preference": "Strength",
        "harm": "Cases with severe harm",
        "yes_no": "Rated “yes”",
        "choice": "Shares",
    }.get(question.type, mean)


def with_unit(heading: str, question: QuestionRow) -> str:
    return f"{heading}, {question.unit}" if question.unit else heading


def amendments(numbers: Sequence[int]) -> str:
    return f"amendment{'s' * (len(numbers) != 1)} {', '.join(map(str, numbers))}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
