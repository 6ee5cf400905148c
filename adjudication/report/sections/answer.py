"""The answer to the study's question: a few sentences, and one plot."""

from collections.abc import Iterator

from adjudication.document.blocks import Blocks, paragraph
from adjudication.document.numbers import limit
from adjudication.document.tables import numbers, table, texts
from adjudication.document.text import Text, link, say, small, strong, tally, tally_of, words
from adjudication.report.compute import Report
from adjudication.report.evaluations.figures import Evaluation
from adjudication.report.questions import QuestionReport
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results
from adjudication.report.results.scores import ChoiceResults
from adjudication.report.sections.acceptance import verdict_of
from adjudication.report.sections.comparisons import conclusion, why_unnamed
from adjudication.report.sections.decision import aimed_in, decision_in_words
from adjudication.report.sections.estimates import estimate, plot
from adjudication.report.sections.head_to_head import matrix_of
from adjudication.report.sections.leads import (
    ACCURACY,
    achieved,
    lead_in_words,
    measure_of,
    standings,
)
from adjudication.report.sections.phrases import excluded_reviews, quoted, rated_unit, titled
from adjudication.report.sections.preferences import DISCONNECTED
from annotate.wording import counted

_MOST_DRAWN = 6
_BETTER = {"high": "Further right is better.", "low": "Further left is better.", None: ""}


def main_questions(report: Report) -> list[QuestionReport]:
    """Those on which the study's conclusion rests."""
    if aimed := aimed_in(report):
        return [aimed]
    scored = [q for q in report.questions if q.results and q.type != "harm"]
    return [q for q in report.questions if q.primary] or scored[:1] or [*report.questions[:1]]


def answer_of(report: Report) -> Blocks:
    if report.study.state == "open":
        yield paragraph(*_progress(report), tone="answer")
    if report.is_exam:
        yield from _exam(report)
    elif report.acceptance:
        yield from verdict_of(report, report.acceptance)
    elif not report.progress.first_reviews:
        counts = excluded_reviews(report) and "that counts"
        yield paragraph("No review", counts, "has been submitted, so there is nothing to report.")
    elif report.study.case_alone:
        see = say("See {}.", link("#reference", "Reference standard"))
        yield paragraph(
            words(*(words(strong(each.lead), see) for each in report.evaluations))
            or "The acceptable answers are listed once the study is locked and unblinded.",
            tone="answer",
        )
        yield from _agreement_plot(report)
    else:
        yield from _by_system(report)


def _progress(report: Report) -> list[Text]:
    progress = report.progress
    also = progress.unanswerable and say(
        ", and {} declared unanswerable", tally(progress.unanswerable)
    )
    return [
        strong("The study is still open."),
        say("{} settled so far{}.", tally_of(progress.settled, progress.items, "item"), also),
        "Every figure may change.",
    ]


def _by_system(report: Report) -> Blocks:
    questions = main_questions(report)
    compared = [
        (question, results)
        for question in questions
        if (results := question.results)
        and results.cases
        and not isinstance(results, ChoiceResults)
    ]
    if report.decision:
        [aimed] = questions
        winner = report.decision.winner
        best = winner and compared and achieved(compared[0][1].system(winner), measure_of(aimed))
        said = decision_in_words(report, best or "")
        yield paragraph(quoted(aimed, report), said, tone="answer")
    else:
        for place, (question, results) in enumerate(compared):
            said = _finding(question, results, report, in_full=place < 2)
            yield paragraph(quoted(question, report), said, tone="body" if place else "answer")
    for question, results in compared[:1]:
        rough = bool(report.decision and report.decision.design.look_sizes[1:]) and (
            "The decision allows for testing the results more than once; these intervals do not."
        )
        caption = words(quoted(question, report), _BETTER[results.favourable], rough)
        yield standings(results, measure_of(question), caption)
    if any(isinstance(r, PreferenceResults) and r.status == "disconnected" for _, r in compared):
        yield DISCONNECTED
    if not compared:
        if report.study.systems_shown == "none":
            yield paragraph("Nothing is shown by system until the study is locked.")
        elif not report.decision:
            yield paragraph(strong("No winner is named."), _why_not(questions), tone="answer")
        yield from _agreement_plot(report)
    for evaluation in report.evaluations:
        if evaluation.name == "judges":
            yield paragraph(
                "These findings rest on the experts alone. How far a judge agrees with them is",
                say("under {}.", link("#judges", evaluation.title)),
            )


def _why_not(questions: list[QuestionReport]) -> Text:
    if any(question.results and question.results.cases for question in questions):
        return say("The question only describes: see {}.", link("#results", "Results by system"))
    return "No rating that counts compares the systems."


def _finding(question: QuestionReport, results: Results, report: Report, *, in_full: bool) -> Text:
    unnamed = why_unnamed(report)
    leads = lead_in_words(
        results, measure_of(question), matrix_of(question, report), is_final=not unnamed
    )
    is_open_to_margin = question.primary and not (unnamed or results.winner or results.systems[2:])
    return words(
        bool(results.comparisons) and conclusion(question, results, unnamed),
        *(leads if in_full and not question.condition else ()),
        *(_within_margin(question, report) if is_open_to_margin else ()),
        question.few_result_cases
        and not (report.few_cases or question.condition)
        and "With fewer than 30 cases, this is rough.",
    )


def _within_margin(question: QuestionReport, report: Report) -> Iterator[Text]:
    tests = (d.non_inferiority for d in report.details if d.question == question.name)
    held = [pair for each in tests if each for pair in each.pairs if pair.holds and not pair.late]
    for pair in held:
        yield f"{pair.system} is no worse than {pair.reference}, within the protocol’s margin."
        if (pair.system, "fail") in report.safety.floors:
            yield strong(say("But it fails the {}.", link("#safety", "safety floor")))
    if held and report.safety.plan_amended:
        yield "The plan was amended after launch. If the margin was set then, this is exploratory."


def _exam(report: Report) -> Blocks:
    if not (report.evaluations and (results := report.evaluation("exam").results)):
        yield paragraph("The exam is scored at unblinding.", tone="answer")
    elif results.cases and results.systems:
        yield paragraph(
            bool(results.comparisons) and conclusion(None, results),
            *lead_in_words(results, ACCURACY, is_final=True),
            *_beside_accuracy(report.evaluation("exam"), results),
            tone="answer",
        )
        yield standings(results, ACCURACY, "The share of the exam’s questions answered rightly.")
    else:
        yield paragraph("No question of the exam can be scored.", tone="answer")


def _beside_accuracy(exam: Evaluation, results: Results) -> Iterator[Text]:
    """What the ranking by accuracy does not take in."""
    scores = {
        str(row["system"]): round(score, 2)
        for row in exam.table("leaderboard").rows
        if isinstance(score := row["score"], int | float) and row["system"] not in results.late
    }
    leader = results.winner or next(iter(scores), "")
    if scores and scores[best := max(scores, key=scores.__getitem__)] > scores[leader]:
        yield strong(f"By the exam’s own marks, {best} has the highest score:")
        yield f"{limit(scores[best])}, against {limit(scores[leader])} for {leader}."
    if apart := sum(len(each.rows) for each in exam.tables if each.name == "apart"):
        yield say(
            "This leaves out {} that sat {}.",
            counted(apart, "system"),
            link("#exam", "only part of the exam"),
        )


def _agreement_plot(report: Report) -> Blocks:
    if questions := [q for q in report.questions if q.agreement.alpha.value is not None]:
        rows = questions[:_MOST_DRAWN]
        cells = (
            words(estimate(a.alpha), small(tally(a.pairable_items, rated_unit(q, report))))
            for q in rows
            for a in [q.agreement]
        )
        yield table(
            "Agreement at a glance",
            texts("Question", (titled(question, report) for question in rows)),
            numbers("Agreement (alpha)", cells),
            plot((question.agreement.alpha for question in rows), 0, 1),
            caption="How well reviewers agree with each other, not how good the answers are: 0 is "
            "chance, and 1 is always.",
            style="figure",
        )
