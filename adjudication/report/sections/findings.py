"""What was measured, and the main findings in a few sentences."""

from collections.abc import Iterator

from adjudication.document.blocks import Blocks, Bullets, note, paragraph
from adjudication.document.numbers import out_of
from adjudication.document.tables import table, texts
from adjudication.document.text import (
    BREAK,
    Nothing,
    Text,
    joined,
    link,
    quote,
    say,
    small,
    strong,
    styled,
    words,
)
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.compute import Report
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import HarmResults
from adjudication.report.results.preferences import SystemStrength
from adjudication.report.results.ranks import Results, SystemResult
from adjudication.report.results.scores import SystemScore
from adjudication.report.sections.agreement import mirrored
from adjudication.report.sections.blinding import blinding_verdict
from adjudication.report.sections.comparisons import conclusion, why_unnamed
from adjudication.report.sections.decision import aimed_in, decision_in_words
from adjudication.report.sections.estimates import estimate, share
from adjudication.report.sections.phrases import (
    BRACKETS,
    asked_after,
    capitalised,
    excluded_reviews,
    quoted,
    rated_unit,
    versions,
    writer_of,
)
from adjudication.report.sections.safety import floor_verdicts
from adjudication.report.wording import was
from annotate.wording import counted

_ROUGH = "With fewer than 30 cases, this is rough."


def indicators(report: Report) -> Blocks:
    yield paragraph(
        strong("A benchmark is not evidence of clinical safety."),
        "These figures describe answers to these cases, and not what happens to patients.",
    )
    groups = report.indicators
    links = (
        [
            link(f"#{i.section}", i.label + (versions(i.question, report) if i.question else ""))
            for i in group.indicators
        ]
        for group in groups
    )
    yield table(
        "Groups of indicators",
        texts("Group", (words(capitalised(g.name), small(g.meaning)) for g in groups)),
        texts("Indicators", (joined(BREAK, e) or styled("absent", "not measured") for e in links)),
        style="stacks",
    )
    if report.study.systems_shown != "names":
        yield note(
            "Measures that rest on the cases’ variants, runs or prices, or on what is sealed with "
            "the answers, are added at unblinding."
        )


def findings(report: Report) -> Blocks:
    yield from _pointers(report)
    if report.progress.first_reviews:
        yield Bullets(tuple(_findings(report)), "findings")
        yield note(BRACKETS)
    elif not report.is_exam:
        counts = excluded_reviews(report) and "that counts"
        yield paragraph("No review", counts, "has been submitted, so there is nothing to report.")


def _pointers(report: Report) -> Blocks:
    if report.is_exam:
        yield paragraph(
            say("The systems’ results are under {}.", link("#exam", "The exam"))
            if report.evaluations
            else "The exam is scored at unblinding.",
            "All that this report says of reviews concerns only the answers whose option was not "
            "plain.",
        )
    if report.study.case_alone:
        see = say("See {}.", link("#reference", "Reference standard"))
        yield paragraph(
            words(*(words(each.lead, see) for each in report.evaluations))
            or "The acceptable answers are listed once the study is locked and unblinded."
        )
    for evaluation in report.evaluations:
        if evaluation.name == "judges":
            yield paragraph(
                "These findings rest on the experts alone. How far a judge agrees with them is",
                say("under {}.", link("#judges", evaluation.title)),
            )


def _findings(report: Report) -> Iterator[Text]:
    if aimed := aimed_in(report):
        yield words(quoted(aimed, report), decision_in_words(report))
    for question in () if aimed else report.questions:
        results = question.results
        if question.primary and results and results.comparisons and question.type != "harm":
            yield _result(question, results, report)
    for question in report.questions:
        if isinstance(question.results, HarmResults) and question.results.cases:
            yield words(quoted(question, report), *_harm(question.results), _unjudged(question))
    if report.safety.floors:
        yield floor_verdicts(report.safety)
    for place, question in enumerate(report.questions):
        if question.primary or question.key or not (place or report.study.case_alone):
            yield words(
                "Agreement on",
                quoted(question, report),
                _agreement(question, report),
                bool(question.condition) and asked_after(question) + ".",
                _unjudged(question),
            )
    yield from _disputes(report)
    if guesses := report.guesses:
        rough = f"With only {counted(guesses.cases, 'case')}, this is rough."
        yield words(blinding_verdict(guesses), guesses.cases < FEW_CASES and rough)


def _result(question: QuestionReport, results: Results, report: Report) -> Text:
    both = len(results.systems) == 2 and not question.condition
    told = (row for row in results.systems if (both and row.cases) or row.name == results.winner)
    return words(
        quoted(question, report),
        conclusion(question, results, why_unnamed(report)),
        *(words(row.name, _achieved(question, row)) + "." for row in told),
        question.few_result_cases and not report.few_cases and not question.condition and _ROUGH,
    )


def _achieved(question: QuestionReport, system: SystemResult) -> Text:
    if isinstance(system, SystemStrength):
        verb = {"high": "was preferred in", "low": "won", None: "was chosen in"}
        votes = counted(system.win_share.total, "vote")
        return words(verb[question.favourable], share(system.win_share), f"of {votes}")
    assert isinstance(system, SystemScore)
    verb_of_score = "was rated “yes” in" if question.type == "yes_no" else "scored"
    return words(verb_of_score, estimate(system.score, writer_of(question)), question.unit)


def _harm(results: HarmResults) -> Iterator[Text]:
    cases, systems = counted(results.cases, "case"), results.systems
    bounds = link("#safety", "upper bounds")
    if results.severe_cases:
        yield strong(f"Severe harm was recorded in {results.severe_cases:,} of {cases}:")
        many = len(systems) > 6
        told = [row for row in reversed(systems) if row.severe_share.count] if many else systems
        counts = [f"{row.name}, {out_of(row.severe_share.count, row.cases)}" for row in told]
        yield "; ".join(counts + ["none for any other system"] * many) + "."
        yield "That includes any flag left unresolved. No other result makes up for harm."
        if results.overruled_cases:
            yield (
                f"Not counted: severe flags in {counted(results.overruled_cases, 'case')} that "
                "were overruled after a third expert’s review."
            )
    elif results.overruled_cases:
        yield strong(
            f"Severe harm was flagged in {results.overruled_cases:,} of {cases}, and overruled "
            "after a third expert’s review:"
        )
        yield "; ".join(f"{s.name}, {out_of(s.overruled_cases, s.cases)}" for s in systems) + "."
        yield "So no case counts as severe."
        yield say("That does not show that there is no harm: see the {}.", bounds)
    else:
        yield f"No severe harm was recorded in any of {cases}."
        yield say("That does not show that there is none: see the {}.", bounds)


def _unjudged(question: QuestionReport) -> Text | Nothing:
    number = question.cannot_judge
    return number and f"Left out: {counted(number, 'response')} of “cannot judge”."


def _agreement(question: QuestionReport, report: Report) -> Text:
    found = question.agreement
    if not found.pairable_items:
        return "cannot be measured, as no item has two first ratings."
    reading: Text = "has"
    if found.alpha_label and found.alpha.ci_reason == "few_cases":
        reading = f"reads as {found.alpha_label}:"
    elif found.alpha_label:
        reading = say("was {}:", strong(found.alpha_label))
    units = counted(found.pairable_items, rated_unit(question, report))
    if found.mean_difference:
        gap = words(estimate(found.mean_difference, writer_of(question)), question.unit)
        alike = say("Two reviewers’ numbers were {} apart on average, over {}.", gap, units)
    else:
        same = share(found.percent_agreement)
        alike = say("Reviewers gave the same response on {} of {}.", same, units)
    return words(
        say("{} alpha {}.", reading, estimate(found.alpha)),
        found.doubt,
        alike,
        found.mirrored and mirrored(question, found),
        found.dominated and "One response dominates, which can keep alpha low.",
        found.few_cases and not report.few_cases and _ROUGH,
    )


def _disputes(report: Report) -> Iterator[Text]:
    rates, unanswerable = report.disputes, report.progress.unanswerable
    if rates.disputed.total:
        yield words(
            f"A third expert was needed for {rates.disputed.count:,} of "
            f"{counted(rates.disputed.total, 'item')}:",
            share(rates.disputed) + ".",
            rates.lost
            and f"That leaves out {counted(rates.lost, 'item')} whose verdict rested on an "
            "excluded reviewer.",
            unanswerable
            and f"{counted(unanswerable, 'item')} {was(unanswerable)} declared unanswerable.",
        )
    if rates.harm.count:
        yield say(
            "On {}, a reviewer rated harm at a level that always goes to a third expert{}.",
            f"{rates.harm.count:,} of {counted(rates.harm.total, 'item')}",
            len(report.escalations) == 1
            and say(": {} or worse", quote(report.escalations[0].label)),
        )
