"""The decision of a study with an aim, and the looks behind it."""

from collections.abc import Callable, Iterator

from adjudication.document.blocks import (
    Blocks,
    Chart,
    Fold,
    Trace,
    note,
    paragraph,
    warning,
)
from adjudication.document.numbers import count, decimal, limit, points
from adjudication.document.tables import numbers, table, tallies, texts
from adjudication.document.text import (
    Text,
    link,
    say,
    small,
    strong,
    tally,
    words,
)
from adjudication.report.compute import Report
from adjudication.report.decision.describing import Decision, PairDecided
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import HarmResults
from adjudication.report.sections.estimates import Write, estimate, plot, ticks_over
from adjudication.report.sections.head_to_head import HeadToHead, head_to_head, matrix_of
from adjudication.report.sections.leads import is_level, led
from adjudication.report.sections.phrases import writer_of
from adjudication.report.wording import listed, was
from annotate.wording import counted
from reviews.design.terms import ALPHA, POWER
from reviews.design.wording import in_hours, size_writer

_MOST_TRACES = 6


def aimed_in(report: Report) -> QuestionReport | None:
    name = report.decision and report.decision.question
    asked = (q for q in report.questions if name == (q.score_of or q.name))
    return next(asked, None)


def _aim(report: Report) -> tuple[Decision, QuestionReport]:
    decision, question = report.decision, aimed_in(report)
    if decision is None or question is None:
        raise ValueError("The study has no aim.")
    return decision, question


def _is_share(question: QuestionReport) -> bool:
    return question.type == "yes_no" or bool(question.score_of)


def _size(question: QuestionReport) -> Callable[[float], str]:
    return size_writer("yes_no" if question.score_of else question.type, question.unit)


def lead_writer(question: QuestionReport) -> tuple[Write, str]:
    """How a lead is written, and its unit."""
    if _is_share(question) or question.type == "preference":
        return points, "percentage points" + " of the vote" * (question.type == "preference")
    return writer_of(question), question.unit or "points"


def decision_in_words(report: Report, winners_figure: Text = "") -> Text:
    decision = _aim(report)[0]
    looks = f"{decision.looks_made} of {len(decision.design.look_sizes)}"
    if decision.outcome == "sealed":
        if decision.stopped:
            until = "locked" if report.study.state == "open" else "unblinded"
            return f"The study stopped at look {looks}. Its decision is shown once it is {until}."
        return f"The study has made {looks} looks, and {decision.remaining} systems remain."
    if decision.outcome == "unfinished":
        return words(strong("There is no decision."), stop_in_words(report))
    headline, *rest = _among_systems(report)
    first = decision.winner or (decision.pairs[0].first if decision.pairs else "")
    is_accepted = decision.outcome == "decided" or decision.winner
    is_unsure = is_accepted and dict(report.safety.floors).get(first) == "not_demonstrated"
    failed = decision.failed_floor
    return words(
        headline,
        bool(failed) and strong(f"{listed(failed)} failed the safety floor, and could not win."),
        is_unsure
        and strong(
            say("But {} was not shown to meet the {}.", first, link("#safety", "safety floor"))
        ),
        winners_figure,
        *rest,
        stop_in_words(report),
    )


def stop_in_words(report: Report) -> Text:
    decision = _aim(report)[0]
    looks = f"{decision.looks_made} of {len(decision.design.look_sizes)}"
    if decision.outcome == "unfinished":
        return f"The study was locked after {looks} looks, before its rules had stopped it."
    tested = [look.cases for look in decision.looks if look.number] or [decision.looks[-1].cases]
    chance = f"Chance alone would give such a decision in at most {ALPHA:.0%} of studies."
    if decision.design.margin:
        chance = "A version that is worse by the margin would meet it in about 3% of studies."
    return words(
        say("The study stopped at look {}, after {}.", looks, tally(tested[-1], "case"))
        if decision.design.look_sizes[1:]
        else say("The results were tested once, after {}.", tally(tested[-1], "case")),
        decision.outcome == "decided" and chance,
    )


def _met(pair: PairDecided, report: Report) -> HeadToHead | None:
    question = _aim(report)[1]
    return head_to_head(question.results, matrix_of(question, report), pair.first, pair.second)


def _among_systems(report: Report) -> Iterator[Text]:
    decision, question = _aim(report)
    (write, unit), winner, failed = lead_writer(question), decision.winner, decision.failed_floor
    undecided = sum(not pair.decided for pair in decision.pairs)
    if decision.design.aim == "ranking" and not undecided:
        order = dict.fromkeys([*(p.first for p in decision.pairs), decision.pairs[-1].second])
        yield strong(f"The ranking is decided: {', then '.join(order)}.")
    elif winner:
        among = " of those that did not fail the safety floor" * bool(failed)
        yield strong(f"{winner} is the best{among}.")
        if decision.design.aim == "ranking":
            yield f"The rest of the ranking is open, in {counted(undecided, 'pair')}."
    elif decision.design.aim == "ranking":
        yield strong("The ranking was not decided.")
        yield f"{undecided} of {counted(len(decision.pairs), 'pair')} stayed open."
    elif len(failed) == decision.design.systems:
        yield strong("No system can be named the best.")
    else:
        beaten = any(pair.decided for pair in decision.pairs)
        yield strong(
            "No system was shown to be the best." if beaten else "No difference was shown."
        )
    leads = [
        pair for pair in decision.pairs if pair.first == winner and pair.lead.value is not None
    ]
    if closest := min(leads, key=lambda pair: pair.lead.value or 0, default=None):
        rival = f"its closest rival, {closest.second}," if leads[1:] else closest.second
        if met := _met(closest, report):
            yield met.in_words(rival if leads[1:] else f"{rival},")
            yield met.beside_the_ranking(has_won=True)
        else:
            yield led("It", rival, closest.lead, write, unit) + "."
    if decision.outcome == "not_shown" and len(failed) < decision.design.systems:
        if pair := not winner and next((p for p in decision.pairs if not p.decided), None):
            if met := _met(pair, report):
                yield met.in_words(f"{pair.second},", pair.first)
            else:
                yield led(pair.first, pair.second, pair.lead, write, unit) + "."
            if met and met.shows_a_lead:
                yield "Allowing for every test that was made, that could be chance."
            elif not (met.won == met.lost if met else is_level(pair.lead, write)):
                yield "That could be chance."
        yield _could_have_missed(decision, question)


def _could_have_missed(decision: Decision, question: QuestionReport) -> str:
    if not (least := decision.forecast.difference):
        return "It was too small to find even a great difference."
    return (
        f"That does not show that they are equal: a difference smaller than "
        f"{_size(question)(least)} had under {POWER:.0%} chance of being found."
    )


def decision_cautions(report: Report) -> Blocks:
    if (decision := report.decision) is None:
        return
    if cases := decision.would_differ_at:
        yield warning(
            strong("A look would now decide otherwise."),
            f"Reviews were excluded, annulled, corrected or flagged after the one at {cases:,} "
            "cases. A look is frozen with its ratings, so it stands.",
        )
    elif decision.ratings_changed:
        yield warning(
            strong("Reviews were excluded, annulled or corrected after a look."),
            "The decision and its leads are as the look had them. It would decide alike today. "
            "The other figures are of the reviews that count now.",
        )
    if cases := decision.later_cases_reversed:
        yield warning(
            strong("Reviews that came after the stop point the other way."),
            f"They are of {counted(cases, 'case')}, and do not reopen the decision.",
        )
    tolerance = report.safety.tolerance or 1
    over = {
        system.name
        for question in report.questions
        if isinstance(question.results, HarmResults)
        for system in question.results.systems
        if system.floor != "fail" and (system.lower_bound or 0) > tolerance
    }
    if over and not report.is_round:  # Its watched cases were chosen for their harm.
        yield warning(
            strong(
                f"Over all cases, {listed(sorted(over))} {was(len(over))} above the safety floor’s"
                f" {limit(report.safety.tolerance_percent)}% of severe harm,"
            ),
            say("though not on the cases of its one test. See {}.", link("#safety", "Safety")),
        )


def decision_of(report: Report) -> Blocks:
    decision, question = _aim(report)
    if decision.pairs:
        if len(decision.design.look_sizes) > 1:
            yield _chart(decision)
        yield from _pairs(decision, question)
    if looks := decision.looks:
        each = table(
            "Looks",
            texts("Look", (str(look.number or "Safety floor") for look in looks)),
            tallies("Cases", (look.cases for look in looks)),
            numbers(
                "Boundary", (decimal(look.boundary) if look.boundary else "" for look in looks)
            ),
            texts("Then", ("Stop" if look.stopped else "Go on" for look in looks)),
            any(look.systems_left for look in looks)
            and texts("Left the study", (", ".join(look.systems_left) for look in looks)),
            style="stacks",
        )
        yield Fold("Each look", (each,))
    yield paragraph(*_effort(decision, report))


def _chart(decision: Decision) -> Chart:
    looks = [look for look in decision.looks if look.boundary]
    pairs, order = list(decision.pairs), [*dict.fromkeys(pair.first for pair in decision.pairs)]
    if len(pairs) > _MOST_TRACES:  # The leader's, or for a ranking each with the next.
        leader = [pair for pair in pairs if pair.first == (decision.winner or order[0])]
        steps = [next(pair for pair in pairs if pair.first == name) for name in order]
        pairs = (steps if decision.design.aim == "ranking" else leader)[:_MOST_TRACES]

    def trace(label: str, values: tuple[float, ...], *, is_boundary: bool = False) -> Trace:
        return Trace(
            label, tuple(zip((look.cases for look in looks), values, strict=False)), is_boundary
        )

    bounds = tuple(look.boundary or 0 for look in looks)
    over = "within the margin of" if decision.design.margin else "over"
    traces = [trace(f"{pair.first} {over} {pair.second}", pair.z) for pair in pairs]
    heights = [0, *bounds, *(z for pair in pairs for z in pair.z)]
    sizes = decision.design.look_sizes
    return Chart(
        across="Cases",
        upward="Strength of evidence (z)",
        x_ticks=tuple((size, count(size)) for size in (0, *sizes)),
        y_ticks=ticks_over(heights),
        traces=(trace("Boundary", bounds, is_boundary=True), *traces),
        caption="The evidence at each look. A pair is decided when it reaches the boundary."
        + f" {len(pairs)} of the {len(decision.pairs)} pairs are shown."
        * (pairs != list(decision.pairs)),
    )


def _pairs(decision: Decision, question: QuestionReport) -> Blocks:
    pairs, (write, unit) = decision.pairs, lead_writer(question)
    is_margin = decision.design.aim == "non-inferior"

    def finding(pair: PairDecided) -> str:
        if is_margin:
            return "Within the margin" if pair.decided else "Not shown"
        return f"{pair.first} did better" if pair.decided else "Not decided"

    yield table(
        "Pairs at their last look",
        texts("Systems", (words(pair.first, small(f"over {pair.second}")) for pair in pairs)),
        numbers(f"Lead, {unit}", (estimate(pair.lead, write) for pair in pairs)),
        plot((pair.lead for pair in pairs), 0, -decision.design.margin, of_shares=write is points),
        numbers("Look", (str(pair.look) for pair in pairs)),
        numbers(
            "Cases",
            (words(tally(p.cases), p.missing and small(f"{p.missing:,} missing")) for p in pairs),
        ),
        texts("Finding", map(finding, pairs)),
        style="stacks",
    )
    is_early = decision.stopped and decision.looks_made < len(decision.design.look_sizes)
    yield note(
        question.type == "preference"
        and "A lead of 20 points is as 60% of the votes against 40%."
        + " It is measured against all the systems then in, so it can pass 100." * bool(pairs[1:]),
        is_margin and f"The lead had to be shown to be above {write(-decision.design.margin)}.",
        (floor := decision.design.floor_cases) > max(pair.cases for pair in pairs)
        and f"The safety floor took {floor:,} cases, and other tables count them all.",
        "These are repeated 95% intervals, which hold at every look and for all pairs at once.",
        len(pairs) > 1 and "So a decided pair’s can include zero.",
        is_early and "An early stop overstates the lead, by about a tenth in simulations.",
    )


def _effort(decision: Decision, report: Report) -> Iterator[Text]:
    effort, forecast = decision.effort, decision.forecast
    so_far = " so far" * (report.study.state == "open")
    pace = "" if effort.timed else f", at the planned {forecast.minutes:.2g} minutes each"
    yield f"{counted(effort.reviews, 'review')}{so_far} took {in_hours(effort.hours)} hours{pace}."
    yield (
        f"Reviewing all {counted(forecast.cases_on_hand, 'case')} twice would have taken "
        f"{forecast.reviews_in_full:,.0f} reviews, or {in_hours(effort.hours_in_full)} hours."
    )
    if decision.stopped and (saved := 1 - effort.reviews / forecast.reviews_in_full) > 0:
        hours = in_hours(effort.hours_in_full - effort.hours)
        is_long = effort.hours_in_full >= 1
        yield strong(f"That saved {f'{hours} hours, or ' * is_long}{saved:.0%}.")
