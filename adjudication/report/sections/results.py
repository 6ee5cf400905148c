"""Each question's results by system."""

from adjudication.document.blocks import (
    Blocks,
    Heading,
    Paragraph,
    folded,
    note,
    paragraph,
    warning,
)
from adjudication.document.numbers import limit, rank
from adjudication.document.tables import Table, numbers, table, tallies, texts
from adjudication.document.text import link, quote, say, styled, tally, words
from adjudication.report.compute import Report
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import HarmResults
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results
from adjudication.report.results.scores import ChoiceResults, ScoreResults
from adjudication.report.sections.comparisons import comparisons, conclusion, why_unnamed
from adjudication.report.sections.decision import aimed_in
from adjudication.report.sections.details import details_of
from adjudication.report.sections.estimates import estimate, plot, share
from adjudication.report.sections.harm import harm_results
from adjudication.report.sections.phrases import (
    NO_FAIR_SAMPLE,
    RANKS,
    asked_after,
    excluded_reviews,
    figure_name,
    left_out,
    rated_unit,
    titled,
    with_unit,
    writer_of,
)
from adjudication.report.sections.preferences import preferences
from annotate.wording import counted

ROUGH = warning("Some of these figures rest on fewer than 30 cases. Read them as rough.")
_BETTER = {"high": "Higher is better.", "low": "Lower is better.", None: ""}


def results_by_system(report: Report) -> Blocks:
    shown = report.study.systems_shown
    if shown == "none":
        return
    safety = link("#safety", "Safety")
    main = [q for q in report.questions if q.results and q.type != "harm"]
    if primary := [q for q in main if q.primary or q is aimed_in(report)]:
        main = primary
    if lead := words(
        report.is_round and NO_FAIR_SAMPLE,
        report.is_exam
        and "These are the reviewers’ readings of the answers whose option was not plain, and not "
        "the exam’s scores.",
        any(s.rank and s.rank[0] < s.rank[1] for q in main if q.results for s in q.results.systems)
        and RANKS,
        shown == "codes" and "Systems appear under random codes until the study is unblinded.",
        bool(main)
        and report.asks_about_harm
        and say("Harm is reported under {}, and nothing here makes up for it.", safety),
    ):
        yield paragraph(lead)
    for question in sorted(report.questions, key=lambda each: each not in main):
        if (results := question.results) and question in main:
            yield from question_results(question, results, report)
        elif results and question.type != "harm":
            summary = words(titled(question, report), styled("tag", "Exploratory"))
            yield from folded(summary, _figures(question, results, report))
        elif question.per_step and not report.evaluations:
            label = quote(question.label)
            yield note(say("Results of {}, step by step, are added at unblinding.", label))
        elif question.margin_of:
            yield note(
                "Reviewers also said by how much. Here a slight win counts the same as a win by "
                "far."
            )


def question_results(question: QuestionReport, results: Results, report: Report) -> Blocks:
    tag = styled("tag", "Primary" if question.primary else "Exploratory")
    yield Heading(3, words(titled(question, report), tag))
    yield from _figures(question, results, report)


def _figures(question: QuestionReport, results: Results, report: Report) -> Blocks:
    title = titled(question, report)
    if question.condition:
        yield paragraph(
            asked_after(question) + ".",
            "These results are conditional: they describe only the answers that led to that "
            "response, which differ by system. So systems are not ranked, and no winner is named.",
        )
    if results.unanswerable:
        items = counted(results.unanswerable, "item")
        yield note(
            f"A third expert declared {items} unanswerable. Such an item counts here only if "
            "someone flagged severe harm on it."
            if question.type == "harm"
            else f"Left out: {items} that a third expert declared unanswerable."
        )
    if not results.cases:
        some = results.unanswerable or question.cannot_judge or excluded_reviews(report)
        why = "counts here" if some else "has been made"
        why = "compares two systems" if question.type == "preference" else why
        yield paragraph(f"No rating of this question {why}.", left_out(question))
        return
    if is_aimed := question is aimed_in(report):
        yield paragraph(
            say("Any ranks are those of the {}.", link("#decision", "decision")),
            "The other figures only describe, and a system that left early has fewer cases.",
        )
    elif question.primary and results.comparisons and not question.condition:
        yield paragraph(conclusion(question, results, why_unnamed(report)))
    if question.few_result_cases and not report.few_cases:
        yield ROUGH
    match results:
        case PreferenceResults():
            yield from preferences(question, title, results, left_out(question))
        case HarmResults():
            yield from harm_results(question, results, report)
        case ChoiceResults():
            yield from _choices(question, results, report)
        case ScoreResults():
            yield _scores(question, title, results)
            yield _how_scored(question, results, rated_unit(question, report))
    if results.comparisons and not is_aimed:
        yield comparisons(question, title, results)
    for details in report.details:
        if details.question == question.name:
            yield from details_of(question, title, results, details, report.safety)


def _choices(question: QuestionReport, results: ChoiceResults, report: Report) -> Blocks:
    systems = results.systems
    yield table(
        f"Shares: {titled(question, report)}",
        texts("System", (row.name for row in systems)),
        *(
            numbers(option.label, (share(row.shares[place]) for row in systems))
            for place, option in enumerate(question.options)
        ),
        tallies("Cases", (row.cases for row in systems)),
        style="stacks",
    )
    yield note(
        f"Each {rated_unit(question, report)} counts for the verdict reached with a third expert, "
        "or else is shared among its first ratings.",
        left_out(question),
    )


def _scores(question: QuestionReport, title: str, results: ScoreResults) -> Table:
    systems, write, is_share = results.systems, writer_of(question), question.type == "yes_no"
    ends = (0, 1) if is_share else question.limits or [float(o.value) for o in question.options]
    mean = "Mean score" if question.type == "scale" else with_unit("Mean", question)
    return table(
        f"Scores: {title}",
        texts("System", (row.name for row in systems)),
        results.has_ranks and numbers("Rank", (rank(row.rank) for row in systems)),
        numbers(figure_name(question, mean), (estimate(row.score, write) for row in systems)),
        plot((row.score for row in systems), *ends, of_shares=is_share),
        numbers(
            "First ratings only",
            (estimate(row.first_ratings_score, write) for row in systems),
            idle=not results.adjudicated,
        ),
        tallies("Cases", (row.cases for row in systems)),
        style="stacks",
    )


def _how_scored(question: QuestionReport, results: ScoreResults, unit: str) -> Paragraph:
    scale = given = each = ""
    if question.type == "scale":
        low, high = question.options[0], question.options[-1]
        scale = f"The scale runs from {low.value} ({low.label}) to {high.value} ({high.label})."
    if question.score_of:
        given = (
            "The points of the criteria met, over the sum of the positive points. Faults can take "
            "it below zero."
        )
    elif question.limits:
        span = " to ".join(map(limit, question.limits))
        given = f"Reviewers gave a number from {span} {question.unit}".rstrip() + "."
    if unit != "item":
        each = f" ({'up to ' * bool(question.condition or question.cannot_judge)}two in each item)"
    return note(
        scale,
        given,
        _BETTER[question.favourable],
        say(
            "Of {}{} in {}, {} took the verdict reached with a third expert, and the rest the mean "
            "of their first ratings.",
            tally(results.rated, unit),
            each,
            tally(results.cases, "case"),
            tally(results.adjudicated),
        ),
        left_out(question),
    )
