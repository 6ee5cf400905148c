"""Who reviewed, in totals, and whether they tired."""

from collections.abc import Iterator

from adjudication.document.blocks import Blocks, Heading, facts, note, paragraph
from adjudication.document.numbers import decimal, percent
from adjudication.document.tables import numbers, table, tallies, texts
from adjudication.report.compute import Report
from adjudication.report.conduct.panel import Matching, Panel, Tally
from adjudication.report.sections.estimates import share
from adjudication.report.sections.phrases import excluded_reviews
from annotate.wording import counted


def panel_of(report: Report) -> Blocks:
    panel, excluded = report.panel, bool(excluded_reviews(report))
    yield paragraph(
        f"Of {counted(panel.invited, 'reviewer')} invited, {panel.reviewed:,} submitted a review"
        f"{', counting those who were later excluded' * excluded}.",
        "They are described in totals only, from what they stated."
        if panel.profile
        else panel.reviewed and "They are too few to describe without identifying them.",
        panel.imported
        and f"Besides them, ratings by {counted(panel.imported, 'rater')} were imported, with no "
        "background.",
        bool(report.unblinded) and "The coordinator, who rated unblinded, is not counted here.",
    )
    yield facts(_described(panel))
    if rows := report.fatigue:
        yield Heading(3, "Fatigue")
        yield table(
            "First reviews by their place in a sitting",
            texts("Place", (row.places for row in rows)),
            tallies("Reviews", (row.reviews for row in rows)),
            numbers("Median seconds", (decimal(row.median_seconds, 0) for row in rows)),
            numbers("Same response as a co-reviewer", (share(row.agreement) for row in rows)),
            caption="First reviews by their place in a sitting",
        )
        yield note(
            "On the key questions, or on all closed ones if none is key. This describes and does "
            "not test: people also get quicker with practice, and only some reviewers sit for long."
        )


def _described(panel: Panel) -> Iterator[tuple[str, str]]:
    if profile := panel.profile:
        yield "Profession", _tally(profile.professions)
        yield "Specialties", _tally(profile.specialties)
        yield "Country", _tally(profile.countries)
        practice, test = "Not stated", "None taken"
        if years := profile.years:
            practice = (
                f"Median {years.median:g}, range {years.least} to {years.most}; stated by "
                f"{years.stated:,}"
            )
        if profile.passed_test or profile.failed_test:
            test = (
                f"{profile.passed_test:,} passed, {profile.failed_test:,} did not pass, "
                f"{profile.untested:,} without a result"
            )
        yield "Years in practice", practice
        yield "Qualification test", test
    yield "Matching by specialty", _matching(panel.specialty, "specialty")
    yield "Matching by language", _matching(panel.language, "language")


def _tally(tally: Tally) -> str:
    rest = [("not stated" if tally.counts else "Not stated", tally.not_stated)]
    rows = (*tally.counts, *rest * bool(tally.not_stated))
    return "; ".join(f"{label}: {number:,}" for label, number in rows)


def _matching(matching: Matching, by: str) -> str:
    if matching.share is None:
        return f"No reviewed case names a {by}"
    return (
        f"Where the case names a {by}, the reviewer had it in {matching.matched:,} of "
        f"{counted(matching.total, 'first review')} ({percent(matching.share)})"
    )
