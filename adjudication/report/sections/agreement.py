"""How far a study's reviewers agreed with each other, and with themselves."""

from adjudication.document.blocks import Blocks, Fold, Paragraph, folded, note, paragraph, warning
from adjudication.document.numbers import percent
from adjudication.document.tables import Cell, Table, numbers, table, tallies, texts
from adjudication.document.text import (
    Look,
    Text,
    joined,
    quote,
    say,
    small,
    strong,
    styled,
    tally,
    tally_of,
    words,
)
from adjudication.report.agreement.breakdowns import Breakdown
from adjudication.report.agreement.overall import Agreement
from adjudication.report.compute import Report
from adjudication.report.questions import QuestionReport
from adjudication.report.sections.estimates import estimate, plot, share
from adjudication.report.sections.phrases import (
    capitalised,
    condition_note,
    left_out,
    quoted,
    rated_unit,
    titled,
    writer_of,
)
from adjudication.report.sections.raters import ALPHA, SMALL, among_raters, coefficient, compared
from annotate.grouping import grouped
from annotate.wording import counted

_TAGS: dict[str, Look] = {"reliable": "good tag", "low": "warning tag"}
_MOST_FIELDS = 20


def agreement_of(report: Report) -> Blocks:
    questions = report.questions
    if not any(question.agreement.items or left_out(question) for question in questions):
        return
    for place, question in enumerate(questions):
        if (question.primary or not place) and question.agreement.pairable_items:
            yield _headline(question, report)
    included = ", those of unanswerable items included" * bool(report.progress.unanswerable)
    yield paragraph(
        ALPHA,
        f"Only independent first reviews count here{included}.",
        report.study.kind == "pairwise"
        and "Where a question is asked of both answers in a pair, each item gives two rated "
        "answers.",
        "Where responses have an order, a near miss counts as partial agreement (ordinal alpha, "
        "or interval alpha for numbers); elsewhere only the same response does (nominal alpha).",
    )
    between = grouped(
        (q.primary or q.key or q.type == "harm" or not place, (q, q.agreement, q.cannot_judge))
        for place, q in enumerate(questions)
    )
    yield _overview("Agreement between reviewers", "Between reviewers", between[True], report)
    if rest := between[False]:
        others = _overview("Agreement on the other questions", "Between reviewers", rest, report)
        yield Fold("The other questions", (others,))
    for place, question in enumerate(questions):
        if question.agreement.items or left_out(question):
            summary = "Responses to " + quoted(question, report)
            yield Fold(summary, tuple(_responses(question, question.primary or not place, report)))
    yield from folded("By batch and subgroup", _breakdowns(report))
    yield from folded("Self-consistency", _self_consistency(report))
    for question in questions:
        if (left := question.left_share) and left.total:
            said = say(
                "Of {} that chose an answer, {} chose the one on the left: {}. If the side makes "
                "no difference, this is near 50%.",
                tally(left.total, "first vote"),
                tally(left.count),
                share(left),
            )
            yield Fold(f"Left or right: {titled(question, report)}", (paragraph(said),))


def _mirrored(question: QuestionReport, found: Agreement, *, in_detail: bool = False) -> Text:
    ties, beyond = found.tie_share, question.alpha_beyond_lead
    return words(
        ties is not None
        and (ties.count or in_detail)
        and say("Neither answer was chosen in {} of these votes.", share(ties)),
        "A clear winner alone raises this alpha.",
        beyond is not None
        and say(
            "Agreement beyond the winner’s lead is {}; alpha’s labels do not apply to it.",
            estimate(beyond),
        ),
    )


def _headline(question: QuestionReport, report: Report) -> Paragraph:
    found = question.agreement
    return paragraph(
        strong(say("On {},", quoted(question, report))),
        say("{} alpha is {}.", found.level, estimate(found.alpha)),
        found.meaning,
        found.mirrored and _mirrored(question, found),
        f"With only {counted(found.cases, 'case')}, this is rough."
        if found.few_cases
        else found.rare_flag and "One response is rare, so this is rough.",
    )


def _overview(
    name: str, caption: str, rows: list[tuple[QuestionReport, Agreement, int]], report: Report
) -> Table:
    return table(
        name,
        texts("Question", (_question(*row, report) for row in rows)),
        numbers("Alpha", (estimate(found.alpha) for _, found, _ in rows)),
        plot((found.alpha for _, found, _ in rows), 0, 1),
        texts("Reading", (_reading(found) for _, found, _ in rows)),
        numbers("Same response", (_same(question, found) for question, found, _ in rows)),
        numbers(
            "Compared",
            (compared(a.pairable_items, rated_unit(q, report), a.cases) for q, a, _ in rows),
        ),
        caption=caption,
        style="stacks",
    )


def _question(question: QuestionReport, found: Agreement, unjudged: int, report: Report) -> Text:
    return words(
        titled(question, report),
        small("winner and margin together; " * bool(question.margin_of) + found.level),
        condition_note(question),
        unjudged and small(say("Left out: {} “cannot judge”", tally(unjudged))),
    )


def _reading(found: Agreement) -> Text:
    label = found.alpha_label
    is_plain = label == "reliable" and found.few_cases
    return words(
        label and styled("tag" if is_plain else _TAGS.get(label, "tag"), capitalised(label)),
        small("Rough: under 30 cases")
        if found.few_cases
        else found.rare_flag and small("Rough: one response is rare"),
        found.dominated and small("One response dominates"),
        found.dominated and found.ac1 is not None and small("AC1 " + estimate(found.ac1)),
    )


def _same(question: QuestionReport, found: Agreement) -> Cell:
    if found.mean_difference and found.pairable_items:
        gap = estimate(found.mean_difference, writer_of(question))
        return Cell(words(gap, small(words(question.unit, "apart"))), label="Mean gap")
    ties = found.tie_share
    tied = ties is not None and ties.count and small(f"{percent(ties.value or 0)} ties")
    return Cell(words(share(found.percent_agreement), tied))


def _responses(question: QuestionReport, has_headline: bool, report: Report) -> Blocks:
    found = question.agreement
    if found.meaning and not has_headline:
        yield paragraph(say("Alpha is {}.", estimate(found.alpha)), found.meaning)
    if question.margin_of:
        yield paragraph(
            "A margin means something only with its winner, so the two are read as one scale, "
            "from one answer by far to the other by far."
        )
    if question.limits:
        yield paragraph(
            "Two numbers are seldom the very same, so the table gives how far apart they were on "
            "average."
        )
    if question.per_step:
        yield paragraph(
            "Reviewers are compared on each step of each work-up, and the steps are pooled."
        )
    elif question.per_criterion:
        yield paragraph(
            "Each case has its own criteria. Reviewers are compared on each criterion for each "
            "answer, and the criteria are pooled."
        )
    yield from _detail(question, found, report)
    if omitted := left_out(question):
        yield paragraph(omitted)
    yield from among_raters(question, titled(question, report))
    if (severe := question.severe_agreement) and severe.pairable_items:
        yield paragraph(
            strong("On whether the harm is severe,"),
            say("alpha is {},", estimate(severe.alpha)),
            say("with the same response on {}", share(severe.percent_agreement)),
            f"of {rated_unit(question, report)}s.",
        )
        yield from _detail(question, severe, report)


def _detail(question: QuestionReport, found: Agreement, report: Report) -> Blocks:
    unit, unpaired = rated_unit(question, report), found.unpaired_items
    yield paragraph(
        say(
            "First ratings differed on {}.",
            tally_of(found.items_with_disagreement, found.pairable_items, unit),
        ),
        unpaired and say("Left out: {} with only one first rating.", tally(unpaired, unit)),
        unpaired
        and bool(found.ac1)
        and "AC1, AC2 and Fleiss’ kappa do use them, for chance agreement.",
        found.mirrored
        and "Which answer of a pair comes first means nothing, so each item was counted in both "
        "orders (mirrored); the counts shown are not doubled.",
        found.mirrored and found.pairable_items and _mirrored(question, found, in_detail=True),
    )
    if not (found.pairable_items and (rows := found.categories)):
        return
    if is_lopsided := found.dominated or found.flag:
        yield paragraph(
            found.dominated
            and "One response dominates. Chance alone then gives high raw agreement, so alpha can "
            "be low or undefined although reviewers seldom differ.",
            "Gwet’s AC1, which depends less on how common a response is,",
            say(
                "is {}; alpha’s labels do not apply to it.",
                estimate(found.ac1) if found.ac1 else "",
            ),
            "Specific agreement is how often a second reviewer gave a response when one did.",
        )
    if found.rare_flag:
        yield warning("One response appears in fewer than 20 cases, so these figures are unstable.")
    yield table(
        f"Responses: {titled(question, report)}",
        texts("Response", (row.label for row in rows)),
        tallies(f"Ratings, of {found.pairable_ratings:,}", (row.ratings for row in rows)),
        is_lopsided and numbers("Specific agreement", (share(r.specific_agreement) for r in rows)),
        caption="Responses given",
    )


def _breakdowns(report: Report) -> Blocks:
    divided = [question for question in report.questions if question.breakdowns]
    fields = report.undivided_fields
    if not (divided or fields):
        return
    yield paragraph(
        "Alpha falls where the answers are much alike, even if reviewers differ no more often, so "
        "read it beside the share of same responses. No difference between rows is tested."
        if divided
        else "There is no second batch or subgroup to compare.",
        report.study.state != "unblinded" and "Subgroups of cases appear after unblinding.",
        bool(fields)
        and say(
            "Not divided by {}{}: a field is left out if it has one value or none, if few cases "
            "share a value, or beyond six exploratory fields.",
            joined(", ", map(quote, fields[:_MOST_FIELDS])),
            len(fields) > _MOST_FIELDS and " and others",
        ),
    )
    for question in divided:
        winner = question.margin_of and ", with its winner"
        yield Fold(
            say("By batch and subgroup: {}{}", quoted(question, report), winner),
            tuple(b for each in question.breakdowns for b in _breakdown(question, each, report)),
        )


def _breakdown(question: QuestionReport, breakdown: Breakdown, report: Report) -> Blocks:
    field, rows, unit = breakdown.field, breakdown.parts, rated_unit(question, report)
    status = "exploratory" if breakdown.exploratory or question.came_later else "pre-specified"
    yield table(
        f"By {field or 'batch'}: {titled(question, report)}",
        texts("Subgroup" if field else "Batch", (words(r.label, r.small and SMALL) for r in rows)),
        numbers("Alpha", (coefficient(row.alpha) for row in rows)),
        plot((row.alpha for row in rows), 0, 1),
        numbers("Same response", (coefficient(row.percent_agreement, percent) for row in rows)),
        numbers("Compared", (compared(row.items, unit, row.cases) for row in rows)),
        caption=say("By {} ({})", quote(field), status) if field else "By batch",
        style="stacks",
    )
    if omitted := words(
        breakdown.cases_without
        and f"Left out: {counted(breakdown.cases_without, 'case')} with no value.",
        breakdown.values_left_out
        and f"Left out: {counted(breakdown.values_left_out, 'rarer value')}, with "
        f"{counted(breakdown.cases_left_out, 'case')}.",
        not breakdown.has_intervals
        and "To keep the report quick, intervals went to earlier tables first, and none were "
        "computed here.",
    ):
        yield note(omitted)


def _self_consistency(report: Report) -> Blocks:
    if not report.progress.repeats:
        return
    yield paragraph(
        "Some items came back, unmarked, to a reviewer who had already rated them. These repeats "
        "count nowhere else, except for harm that goes to a third expert."
    )
    rows = [(question, question.self_consistency, 0) for question in report.questions]
    yield _overview("Self-consistency", "Each reviewer with themselves", rows, report)
