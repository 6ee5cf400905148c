"""A sequential design, in sentences for a manuscript."""

from collections.abc import Iterator

from adjudication.report.decision.describing import Decision
from adjudication.report.wording import listed
from adjudication.snapshot.tables import Snapshot
from annotate.wording import counted
from reviews.design.terms import DOUBLE_SHARE, LEAST_DOUBLED, POWER, Design, all_matchings
from reviews.design.wording import size_writer

_AIMS = {
    "best": "to find the best system",
    "ranking": "to rank all systems",
    "non-inferior": "to show a new system non-inferior to a baseline",
}


def design_methods(snapshot: Snapshot, decision: Decision) -> Iterator[str]:
    design, forecast = decision.design, decision.forecast
    question = next(row for row in snapshot.questions if row.name == decision.question)
    size = size_writer(question.type, question.unit)
    yield (
        f"The design was group sequential, registered at the launch, {_AIMS[design.aim]} on "
        f"“{question.label}”. Cases came in a random order, related ones together and counted as "
        f"one, with {counted(len(design.look_sizes), 'look')} planned, after "
        f"{listed(f'{cases:,}' for cases in design.look_sizes)} cases."
    )
    if forecast.difference:
        what = "margin" if design.margin else "difference"
        yield f"It had a simulated {POWER:.0%} power for a {what} of {size(forecast.difference)}."
    yield _reviews_of_an_item(snapshot, design)
    yield (
        "A case’s score for a system was "
        + (
            "its wins less its losses, scaled to the systems then in."
            if question.type == "preference"
            else "the mean of its first ratings."
        )
        + " Reviews that a dispute or a flag brought entered no look."
    )
    spending = "Lan-DeMets boundaries that spend alpha with the square of the share of cases done"
    if design.margin:
        yield (
            f"The mean paired difference was tested against a margin of {size(design.margin)}, "
            f"one-sided at 2.5%, with its variance taken about the margin, on {spending}."
        )
        if design.changed is not None:
            yield "That variance was raised by any skew of the differences to the bad side."
    else:
        yield (
            f"Each pair had a paired t-test, on two-sided {spending}, with 5% shared among the "
            "undecided pairs by Holm’s method."
        )
        if design.systems > 2:
            when = "it was beaten" if design.aim == "best" else "all its pairs were decided"
            yield f"A system left when {when}."
    yield (
        "Past half way, the study was to stop for futility, which left the boundaries as they "
        "were, if no open pair had 10% conditional power on its trend so far."
    )
    if design.floor_cases:
        yield (
            "The safety floor was tested once, on the first "
            f"{counted(design.floor_cases, 'case')}; until then no system left or won."
        )
    yield (
        f"A program made the looks, and until the {'first ' * bool(snapshot.history.unlocks)}lock "
        "told people only whether to go on and how many systems remained. Leads have repeated "
        "confidence intervals and are not corrected for stopping; all else is descriptive."
    )
    if decision.looks:
        ended = "It stopped" if decision.stopped else "It was locked undecided"
        yield f"{ended} after {counted(decision.looks_made, 'look')}."


def pairs_judged(design: Design) -> str:
    if design.matchings >= all_matchings(design.systems):
        return "every pair of a case’s answers" + " by the systems then in" * (design.systems > 2)
    return f"the pairs of {counted(design.matchings, 'random matching')} of a case’s answers"


def _reviews_of_an_item(snapshot: Snapshot, design: Design) -> str:
    if design.changed is None and all(item.reviews == 2 for item in snapshot.items):
        return "Each item had two first reviews."
    if design.changed is not None:
        return (
            "An answer that had not changed counted as no difference, and was reviewed only for "
            "the safety floor, for earlier severe harm or for a pin; those cases had two first "
            f"reviews. Other items had one, and a random {DOUBLE_SHARE:.0%} had two."
        )
    if design.floor_cases:
        return (
            f"The items of the first {counted(design.floor_cases, 'case')} had two first reviews. "
            f"Later ones had one, or at random two, to keep those with two at {DOUBLE_SHARE:.0%} "
            f"or more, and at least {LEAST_DOUBLED}."
        )
    return (
        f"Each item had one first review, and a random {DOUBLE_SHARE:.0%} (at least "
        f"{LEAST_DOUBLED} items, from the earliest cases) had two."
    )
