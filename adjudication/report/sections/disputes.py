"""How often a third expert was needed, how verdicts were reached, and where reviewers differed."""

from collections.abc import Iterator, Sequence

from adjudication.document.blocks import Blocks, Heading, note, paragraph
from adjudication.document.tables import Column, numbers, table, tallies, texts
from adjudication.document.text import Text, case_name, quote, say, small, tally, tally_of, words
from adjudication.report.agreement.disputes import Contested, Hotspot
from adjudication.report.compute import Report
from adjudication.report.sections.estimates import share
from adjudication.report.sections.phrases import excluded_reviews, quoted, titled
from adjudication.stats.means import Share
from annotate.wording import counted

_METHODS = {
    "single": "Single review",
    "agreement": "Agreement",
    "mean": "Mean",
    "majority": "Majority",
    "adjudication": "Adjudication",
    "worst": "Worst rating",
    "split": "Split, no value",
    "unrated": "Not rated",
    "unanswerable": "Unanswerable",
}


def disputes_of(report: Report) -> Blocks:
    rates, waiting = report.disputes, report.progress.waiting
    if not rates.harm.total:
        return
    of_harm = ", except that of harm, where its other reviews still count" * bool(
        report.escalations
    )
    yield paragraph(
        "An item goes to a third expert when its first reviews disagree on a key question, by "
        "that question’s rule.",
        *(
            say(
                "It also does when a reviewer answers {} with {} or worse.",
                quoted(each.question, report),
                quote(each.label),
            )
            for each in report.escalations
        ),
        waiting and f"Left out: {counted(waiting, 'item')} without all first reviews.",
        rates.unjudged
        and "Left out of the rate of disagreement or of harm, where “cannot judge” left too few "
        f"ratings: {counted(rates.unjudged, 'item')}.",
        rates.lost
        and "An item that lost a first review through an exclusion is left out of these "
        f"rates{of_harm}: {counted(rates.lost, 'item')} in all.",
    )
    outcomes, shares = zip(*_rates(report), strict=True)
    items = (words(tally_of(s.count, s.total), small(tally(s.cases, "case"))) for s in shares)
    yield table(
        "Dispute rates",
        texts("Outcome", outcomes),
        numbers("Items", items),
        numbers("Share", map(share, shares)),
        caption="Dispute rates",
    )
    yield from _verdicts(report)
    yield from _contested(report.contested)


def _rates(report: Report) -> Iterator[tuple[Text, Share]]:
    rates, overturned = report.disputes, report.contested.overturned
    among = small("of items with two or more first reviews")
    yield words("Reviewers disagreed on a key question", among), rates.disagreement
    if report.escalations or rates.harm.count:
        yield "Harm was flagged for a third expert", rates.harm
    yield "Disputed, for any cause", rates.disputed
    yield "Reviewed by a third expert", rates.adjudicated
    if overturned.total:
        among = small(
            "of items they settled: some verdict went against most first reviewers, or was a "
            "value that none gave"
        )
        yield words("Overturned by the third expert", among), overturned


def _verdicts(report: Report) -> Blocks:
    questions = [question for question in report.questions if not question.margin_of]
    labels = (
        words(
            titled(q, report),
            q.key and small("key question"),
            q.per_criterion and small(f"one for each {'step' if q.per_step else 'criterion'}"),
        )
        for q in questions
    )
    yield table(
        "How the verdicts were reached",
        texts("Question", labels),
        *(
            tallies(heading, (each.verdicts[method] for each in questions), idle_at_zero=True)
            for method, heading in _METHODS.items()
        ),
        caption="How the verdicts were reached",
    )
    yield note(
        "A majority may be of first reviews alone. It replaces their mean in a score only where a "
        "third expert took part. “Not rated” means that no first reviewer was asked, or could "
        "judge.",
        excluded_reviews(report)
        and "Verdicts that rested on an excluded reviewer are not counted.",
    )


def _contested(contested: Contested) -> Blocks:
    if rows := contested.cases:
        yield Heading(3, "Where reviewers differed most")
        yield paragraph(
            f"First ratings of a {'key ' * contested.key_only}question differed in",
            tally(contested.cases_differing, "case") + ".",
            "Any difference counts here, also one too small for a dispute; numbers are left out. "
            "Such a case may be ambiguous, or its answers close, and some are here by chance.",
        )
        yield table(
            "Cases with most disagreement",
            texts("Case", (case_name(row.case) for row in rows)),
            _differed(rows),
            caption=f"The {counted(len(rows), 'case')} with most disagreement",
        )
    if rows := contested.criteria:
        criteria = (words(f"Criterion {r.criterion}", r.text and small(r.text)) for r in rows)
        yield table(
            "Criteria with most disagreement",
            texts("Criterion", criteria),
            texts("Case", (case_name(row.case) for row in rows)),
            _differed(rows),
            caption=f"Criteria with most disagreement: {len(rows)} of the "
            f"{contested.criteria_differing:,} with any",
        )


def _differed(rows: Sequence[Hotspot]) -> Column:
    return numbers("Comparisons that differed", (tally_of(r.differed, r.compared) for r in rows))
