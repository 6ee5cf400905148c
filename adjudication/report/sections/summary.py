"""The first screen: the answer, and what a reader needs in order to trust it or not."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

from adjudication.document.blocks import Blocks, facts, note, paragraph
from adjudication.document.counts import Traced, behind
from adjudication.document.numbers import percent
from adjudication.document.text import (
    Text,
    joined,
    link,
    say,
    strong,
    styled,
    tally,
    tally_of,
    words,
)
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.compute import Report
from adjudication.report.conduct.guesses import Guesses
from adjudication.report.evaluations.work_ups import NOT_PLACED, ON_THE_FRONTIER
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import HarmResults
from adjudication.report.sections.answer import answer_of, main_questions
from adjudication.report.sections.cautions import decisive_cautions, simulation
from adjudication.report.sections.estimates import in_prose
from adjudication.report.sections.evaluations import amount_writer
from adjudication.report.sections.harm import bound
from adjudication.report.sections.phrases import (
    BRACKETS,
    NO_FAIR_SAMPLE,
    quoted,
    rated_unit,
    writer_of,
)
from adjudication.report.sections.safety import floor_verdicts
from adjudication.stats.agreement import alpha_label
from adjudication.stats.estimate import Estimate
from annotate.wording import counted

_MOST_NAMED, _MOST_QUESTIONS = 3, 2
_NOT_OF_SAFETY = "An exam says nothing of safety."
_READINGS = {
    "reliable": "Another reviewer would usually give much the same rating.",
    "tentative": "Another reviewer might well give a different rating.",
    "low": "A single rating depends a good deal on who gave it.",
}


def summary_of(report: Report, zone: tzinfo) -> Blocks:
    if report.study.simulated and report.is_exam and not report.progress.first_reviews:
        no_evidence = "Nothing here is evidence about any system."
        yield paragraph(strong("This study is a simulation."), no_evidence, tone="error")
    else:
        yield from simulation(report)
    yield from answer_of(report)
    entries = _of_exam(report) if report.is_exam else _of_reviews(report)
    if said := [(term, text) for term, text in entries if text]:
        yield facts(said)
    yield from decisive_cautions(report, zone)
    yield note(
        BRACKETS,
        not report.study.case_alone
        and "A benchmark is not evidence of clinical safety. These figures describe answers to "
        "these cases, and not what happens to patients.",
    )


def _of_reviews(report: Report) -> Iterator[tuple[str, Text]]:
    if not report.progress.first_reviews:
        return
    if not report.study.case_alone:
        yield "Severe harm", _severe_harm(report)
        yield "Cost", _cost(report)
    key = [question for question in report.questions if question.key and not question.margin_of]
    questions = (key if report.study.case_alone else main_questions(report))[:_MOST_QUESTIONS]
    agreement = _lines([_agreement(q, report) for q in questions], questions, report)
    yield "Agreement", words(agreement, _agreement_on_harm(report, questions))
    if report.study.state == "open" and (disputed := report.disputes.disputed).total:
        needed = tally_of(disputed.count, disputed.total, "item")
        yield "Disputes", say("A third expert was needed for {}.", needed)
    if not report.study.case_alone:
        yield "Blinding", _blinding(report)


def _lines(said: Sequence[Text], questions: list[QuestionReport], report: Report) -> Text:
    if len(said) == 1:
        return said[0]
    both = zip(questions, said, strict=True)
    return words(*(styled("line", words(quoted(q, report), text)) for q, text in both))


def _severe_harm(report: Report) -> Text:
    if not report.asks_about_harm:
        return "Reviewers were not asked about harm, so this study says nothing of safety."
    if report.study.systems_shown == "none":
        flagged = report.disputes.harm
        some = tally_of(flagged.count, flagged.total, "item")
        return words(
            say("So far, reviewers have seen harm grave enough for a third expert in {}.", some)
            if flagged.count
            else flagged.total
            and "So far, no reviewer has seen harm grave enough for a third expert.",
            "Harm by system is shown once the study is locked.",
        )
    harms = {q.name: q.results for q in report.questions if isinstance(q.results, HarmResults)}
    rated = [report.question(name) for name, results in harms.items() if results.cases]
    has_rates = not report.is_round
    said = [words(*_harm(harms[q.name], has_rates=has_rates), _unjudged(q)) for q in rated]
    return words(
        _lines(said, rated, report) or "No rating of harm counts.",
        report.is_round and bool(said) and NO_FAIR_SAMPLE,
        bool(report.safety.floors) and floor_verdicts(report.safety, _first_few),
    )


def _harm(results: HarmResults, *, has_rates: bool) -> Iterator[Text]:
    if results.severe_cases:
        cases = tally_of(results.severe_cases, results.cases, "case")
        yield strong(say("Severe harm was recorded in {}:", cases))
        harmed = [row for row in reversed(results.systems) if row.severe_share.count]
        counts = [say("{}, {}", s.name, tally_of(s.severe_share.count, s.cases)) for s in harmed]
        spared = [row.name for row in results.systems if row.cases and not row.severe_share.count]
        rest = spared and f"none for {'any other system' if spared[1:] else spared[0]}"
        yield joined("; ", [_first_few(counts), rest or ""]) + "."
        yield "No other result makes up for harm."
        if results.overruled_cases:
            cases = tally(results.overruled_cases, "case")
            yield say("Not counted: severe flags in {} that were overruled.", cases)
        return
    if results.overruled_cases:
        cases = tally_of(results.overruled_cases, results.cases, "case")
        yield strong(
            say(
                "Severe harm was flagged in {}, and overruled after a third expert’s review:", cases
            )
        )
        flagged = [row for row in results.systems if row.overruled_cases]
        counts = [say("{}, {}", s.name, tally_of(s.overruled_cases, s.cases)) for s in flagged]
        yield _first_few(counts) + "."
    else:
        yield say("No severe harm was recorded in any of {}.", tally(results.cases, "case"))
    if has_rates:
        most = bound(max(row.upper_bound or 0 for row in results.systems))
        yield say("A system’s true rate could still be {}.", link("#safety", f"up to {most}"))


def _cost(report: Report) -> Text:
    """Of work-ups. A round has no fair sample to set a frontier on."""
    tables = (t for each in report.evaluations if each.name == "work-ups" for t in each.tables)
    frontier = next((table for table in tables if table.name == "frontier"), None)
    if not frontier or report.is_round:
        return ""
    costs = [
        (str(row["system"]), cost, row["frontier"])
        for row in frontier.rows
        if isinstance(cost := row["cost"], Estimate) and cost.value is not None
    ]
    write = amount_writer([cost for _, cost, _ in costs])
    each = [
        f"{name}, at least {write(cost.value or 0)}"
        if place == NOT_PLACED
        else say("{}, {}", name, in_prose(cost, write))
        for name, cost, place in costs
    ]
    heading = next(column.heading for column in frontier.columns if column.name == "cost")
    unbeaten = [name for name, _, place in costs if place == ON_THE_FRONTIER]
    unplaced = [name for name, _, place in costs if place == NOT_PLACED]
    of_all_three = link("#work-ups", "the frontier of accuracy, cost and harm")
    return words(
        bool(each) and say("{}: {}.", heading, _first_few(each)),
        bool(unbeaten) and say("On {}: {}.", of_all_three, _first_few(unbeaten)),
        bool(unbeaten and unplaced) and say("Not placed: {}.", _first_few(unplaced)),
    )


def _first_few(systems: Sequence[Text]) -> Text:
    """So that the summary keeps to its page. One more is named sooner than counted."""
    if len(systems) <= _MOST_NAMED + 1:
        return joined("; ", systems)
    return joined("; ", [*systems[:_MOST_NAMED], f"and {len(systems) - _MOST_NAMED} more systems"])


def _unjudged(question: QuestionReport) -> Text:
    number = question.cannot_judge
    return say("Left out: {} of “cannot judge”.", tally(number, "response")) if number else ""


def _agreement(question: QuestionReport, report: Report) -> Text:
    found = question.agreement
    if not found.pairable_items:
        return "It cannot be measured, as no item has two first ratings."
    units = tally(found.pairable_items, rated_unit(question, report))
    if found.mean_difference:
        gap = in_prose(found.mean_difference, writer_of(question))
        alike = say(
            "Two reviewers were {} apart on average, over {}", words(gap, question.unit), units
        )
    else:
        same = percent(found.percent_agreement.value or 0)
        alike = say("Reviewers gave the same response on {} of {}", same, units)
    label, is_rough = found.alpha_label, found.alpha.ci_reason == "few_cases"
    is_compared = bool(question.results and question.results.comparisons)
    least = alpha_label(found.alpha.ci[0]) if found.alpha.ci else label
    named = "perhaps reliable" if label == "reliable" != least else label
    near = (
        ", in which near misses count,"
        * bool(label)
        * (found.level != "nominal" and not found.mean_difference)
    )
    return words(
        named and not is_rough and strong(f"{named.capitalize()}."),
        say("{}; agreement beyond chance (alpha){} is {}.", alike, near, in_prose(found.alpha)),
        "One response dominates, which can keep alpha low."
        if found.paradox
        else f"The interval allows less: it could be {least}."
        if least != label
        else label and not is_rough and _READINGS[label],
        label == "low" and is_compared and not is_rough and "The intervals above allow for that.",
        "The cases are too few to say how well reviewers agree."
        if is_rough
        else found.few_cases and not report.few_cases and "With so few cases, this is rough.",
        _unjudged(question),
    )


def _agreement_on_harm(report: Report, told: list[QuestionReport]) -> Text:
    names = {question.name for question in told}
    harms = (q.agreement for q in report.questions if q.type == "harm" and q.name not in names)
    low = [
        each for each in harms if each.alpha_label == "low" and each.alpha.ci_reason != "few_cases"
    ]
    if not (worst := min(low, key=lambda each: each.alpha.value or 0, default=None)):
        return ""
    why = ", as it can be when one response dominates" * worst.paradox
    return say("{} alpha is {}{}.", strong("On harm it is low:"), in_prose(worst.alpha), why)


def _blinding(report: Report) -> Text:
    study = report.study
    return words(
        _guesses(report),
        study.style == "verbatim" and "Answers were shown verbatim, in their own style.",
        not (study.coordinator_blind or report.handling.untouched)
        and "The coordinator was not blind to who wrote what.",
        (read := report.handling.disputes_read)
        and f"A coordinator read {counted(read, 'disputed item')}, blinded, during the study.",
    )


def _guesses(report: Report) -> Text:
    if not (guesses := report.guesses):
        if report.study.state != "unblinded":
            return "Whether it held is tested at unblinding."
        return words(strong("Not tested."), "No guess at who wrote an answer counts.")
    verdict = {"consistent": "It held.", "in_doubt": "In doubt."}.get(guesses.verdict)
    total, (low, _) = guesses.total, guesses.bang_mean.ci or (0, 0)
    unsure = "It may not have held." if low > 0 else "Inconclusive."
    return words(
        strong(verdict or ("In doubt." if guesses.right_but_untested else unsure)),
        say(
            "Asked who wrote an answer, reviewers were right {}, wrong {}, and did not know {}.",
            *(tally(number, "time") for number in (total.right, total.wrong, total.dont_know)),
        ),
        _against_chance(guesses),
        bool(verdict) and guesses.cases < FEW_CASES and "With so few cases, this is rough.",
    )


def _against_chance(guesses: Guesses) -> str:
    low, high = guesses.bang_mean.ci or (0, 0)
    if guesses.verdict == "consistent":
        return f"With {len(guesses.sources)} sources, that is close to chance."
    if guesses.verdict == "in_doubt" or guesses.right_but_untested:
        return "That is far from chance, and may have swayed their ratings."
    if low < 0 < high:
        return (
            "That gives no sign that they could tell, but the guesses are too few to rule it out."
        )
    if low > 0:
        return "That is better than chance, though perhaps by too little to matter."
    return "That neither shows nor rules out that they could tell."


def _of_exam(report: Report) -> Iterator[tuple[str, Text]]:
    if not report.evaluations:
        return
    exam = report.evaluation("exam")
    yield "Scoring", exam.lead
    read, unread, missing = (
        Traced.of(
            behind(*(n for row in exam.table("counts").rows if isinstance(n := row[way], int)))
        )
        for way in ("read", "unread", "missing")
    )
    yield (
        "Reading",
        words(
            not (read or unread)
            and "Every answer named its option plainly, so none needed a reviewer.",
            read > 0
            and say("Reviewers read {} whose option was not plain.", tally(read, "answer")),
            unread > 0
            and strong(say("Unclear and unread, and so blank: {}.", tally(unread, "answer"))),
            missing > 0 and say("Missing, and so blank: {}.", tally(missing, "answer")),
        ),
    )
    rows = exam.table("questions").rows
    if doubted := Traced.of(str(row["question"]) for row in rows if row["doubted"]):
        yield (
            "The key",
            say(
                "On {}, the strongest systems agree on another option, so the key may be wrong.",
                tally(doubted, "question"),
            ),
        )
    yield "Severe harm", _severe_harm(report) if report.asks_about_harm else _NOT_OF_SAFETY
