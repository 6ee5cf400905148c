"""Who is ahead on one question, by how much and how surely, in words that need no statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp, inf

from adjudication.document.numbers import limit, p_value, percent, points
from adjudication.document.tables import Table, numbers, table, texts
from adjudication.document.text import Text, say, small, tally, tally_of, words
from adjudication.report.details.preferences import MatrixBlock
from adjudication.report.results.harm import SystemHarm
from adjudication.report.results.preferences import PreferenceResults, SystemStrength
from adjudication.report.results.ranks import Comparison, Results, SystemResult
from adjudication.report.results.scores import SystemScore
from adjudication.report.sections.estimates import Write, estimate, in_prose, plot
from adjudication.report.sections.head_to_head import head_to_head
from adjudication.report.sections.phrases import writer_of
from adjudication.report.wording import listed
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.differences import reverse
from adjudication.stats.estimate import Estimate

_MOST_DRAWN, _MOST_NAMED = 8, 4
_Bounds = tuple[float, float] | None


@dataclass(frozen=True)
class Measure:
    """How the one figure that sums up a system is spoken of."""

    heading: str
    verb: str  # between a system and its figure
    write: Write = percent
    unit: str = ""  # of a figure that is no share
    ends: tuple[float, ...] = (0, 1)  # that the axis must span; none for a number without limits
    thing: str = "case"  # that a system's `cases` counts

    @property
    def is_share(self) -> bool:
        return self.write is percent


ACCURACY = Measure("Accuracy", "was right on", thing="question")


def measure_of(question: QuestionRow) -> Measure:
    match question.type, question.favourable:
        case "preference", "high":
            return Measure("Votes won", "was preferred in")
        case "preference", _:
            won = "won" if question.favourable else "was chosen in"
            return Measure("Votes won" if question.favourable else "Chosen", won)
        case "harm", _:
            return Measure("Cases with severe harm", "had severe harm in", ends=(0, 0.05))
        case "yes_no", _:
            return Measure("Rated “yes”", "was rated “yes” in")
    ends = question.limits or tuple(float(option.value) for option in question.options)
    scale = f"on a scale from {limit(min(ends))} to {limit(max(ends))}" if ends else ""
    unit = "out of 1" if question.score_of else question.unit or scale  # Mistakes go below 0.
    return Measure("Mean score", "scored", writer_of(question), unit, ends)


def figure_of(system: SystemResult) -> Estimate:
    match system:
        case SystemStrength():
            return system.win_share
        case SystemHarm():
            return system.severe_share
    assert isinstance(system, SystemScore)
    return system.score


def achieved(system: SystemResult, measure: Measure, called: str = "") -> Text:
    of: Text = measure.unit
    if isinstance(system, SystemStrength):
        of = "of " + tally(system.win_share.total, "vote")
    elif measure.is_share:
        of = "of " + tally(system.cases, measure.thing)
    figure = in_prose(figure_of(system), measure.write)
    return words(called or system.name, measure.verb, figure, of) + "."


def standings(results: Results, measure: Measure, caption: Text) -> Table:
    """The first screen's one plot."""
    rated = [system for system in results.systems if system.cases]
    systems = rated[:_MOST_DRAWN]
    figures = [figure_of(system) for system in systems]
    cells = (
        words(estimate(figure, measure.write), small(_counts(system, measure)))
        for system, figure in zip(systems, figures, strict=True)
    )
    first = len(systems) < len(rated) and f"The first {len(systems)} of {len(rated)} systems."
    return table(
        "The systems compared",
        texts("System", (system.name for system in systems)),
        numbers(measure.heading, cells),
        plot(figures, *measure.ends, of_shares=measure.is_share),
        caption=words(caption, _ties(rated), first),
        style="figure",
    )


def _ties(systems: Sequence[SystemResult]) -> str:
    if not any(isinstance(each, SystemStrength) and each.tie_share.count for each in systems):
        return ""
    return "Ties and losses make up the rest of each." if systems[2:] else "Ties make up the rest."


def _counts(system: SystemResult, measure: Measure) -> Text:
    match system:
        case SystemStrength(win_share=share):
            return tally_of(share.count, share.total, "vote")
        case SystemHarm(severe_share=share):
            return tally_of(share.count, share.total, "case")
    return tally(system.cases, measure.thing)


def lead_in_words(
    results: Results, measure: Measure, matrix: Sequence[MatrixBlock] = (), *, is_final: bool
) -> Iterator[Text]:
    """The leader against the next system."""
    rivals = [system for system in results.ranked_systems if system.cases]
    if not (rivals and results.favourable) or len({s.component for s in rivals}) > 1:
        yield from (achieved(system, measure) for system in rivals if len(rivals) <= 2)
        return
    leader = results.system(results.winner) if results.winner else rivals[0]
    yield achieved(leader, measure, "It" * bool(results.winner))
    own = [p for p in results.comparisons if leader.name in (p.first, p.second) and not p.late]
    leads = [(_lead(pair, leader.name, results), pair) for pair in own]
    if not (leads := [(lead, pair) for lead, pair in leads if lead.value is not None]):
        return
    lead, pair = min(leads, key=lambda each: each[0].value or 0)
    rival = pair.second if pair.first == leader.name else pair.first
    write, unit = (points, "percentage points") if measure.is_share else (measure.write, "")
    span = 2 if measure.is_share else max(measure.ends, default=inf) - min(measure.ends, default=0)
    if lead.ci and lead.ci[1] - lead.ci[0] > 2 * span:  # wider than any lead could be
        lead = Estimate(lead.value, ci_reason="few_cases")
    is_of_votes = isinstance(results, PreferenceResults)
    has_swept = isinstance(leader, SystemStrength) and leader.win_share.value == 1
    unit += " of the vote" * is_of_votes
    against = f"its closest rival, {rival}," if own[1:] else rival
    if met := head_to_head(results, matrix, leader.name, rival):
        yield met.in_words(against if own[1:] else f"{rival},")
        yield met.beside_the_ranking(has_won=bool(results.winner))
    elif has_swept:
        yield "As it won every vote, the size of its lead cannot be estimated."
    else:
        it = "By their strengths, it" if is_of_votes else _it(pair, results, measure)
        yield led(it, against, lead, write, unit) + "."
    if results.winner:
        yield _sureness(own, results)
    elif is_final and not (pair.significant or has_swept):
        bounds = lead.ci or (
            None if is_of_votes else _widest(leader, results.system(rival), results)
        )
        seems_sure = met.shows_a_lead if met else bounds and bounds[0] > 0
        if seems_sure and results.family_size > 1:
            yield f"Its interval does not allow for the {results.family_size} comparisons made."
        if bounds and not (met.won == met.lost if met else is_level(lead, write)):
            yield "That could be chance."
        if bounds and not lead.ci:
            yield "The two differed too seldom to measure the lead closely."
        points_of = unit.removeprefix("percentage ")
        yield _could_have_missed(
            bounds, leader.name, rival, lambda n: f"{write(n)} {points_of}".strip()
        )
        contenders = [system.name for system in rivals if system.rank and system.rank[0] == 1]
        if 1 < len(contenders) < len(rivals):
            named = listed(contenders) if len(contenders) <= _MOST_NAMED else ""
            yield f"{named or f'{len(contenders)} systems'} could each be the best."


def is_level(lead: Estimate, write: Write) -> bool:
    return lead.value is not None and write(round(abs(lead.value), 9)) == write(0)


def led(system: Text, rival: str, lead: Estimate, write: Write, unit: str) -> Text:
    """Without its full stop."""
    if is_level(lead, write):
        gap = lead.ci and say(": the gap was {}", in_prose(lead, write, unit))
        return say("{} was level with {}{}", system, rival.removesuffix(","), gap or "")
    verb, gap_size = ("trailed", reverse(lead)) if (lead.value or 0) < 0 else ("led", lead)
    return say("{} {} {} by {}", system, verb, rival, in_prose(gap_size, write, unit))


def _it(pair: Comparison, results: Results, measure: Measure) -> Text:
    """Where either had other cases too, the lead is not the gap between the plot's figures."""
    most = max(results.system(name).cases for name in (pair.first, pair.second))
    if measure is ACCURACY or pair.cases == most:  # An exam's systems all sat the same questions.
        return "It"
    return say("On the {} that both had, it", tally(pair.cases, "case"))


def _lead(pair: Comparison, leader: str, results: Results) -> Estimate:
    """Positive where the leader did better."""
    is_ahead = (pair.first == leader) == (results.favourable == "high")
    lead = pair.difference if is_ahead else reverse(pair.difference)
    if not isinstance(results, PreferenceResults) or lead.value is None:
        return lead

    def margin(log_odds: float) -> float:
        return 2 / (1 + exp(-log_odds)) - 1

    interval = lead.ci and (margin(lead.ci[0]), margin(lead.ci[1]))
    return replace(lead, value=margin(lead.value), ci=interval)


def _sureness(pairs: list[Comparison], results: Results) -> str:
    p = p_value(max(pair.p_holm or 0 for pair in pairs))
    allowing = f", allowing for {results.family_size} comparisons" * (results.family_size > 1)
    p = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
    return f"Chance alone would seldom give such a lead ({p}{allowing})."


def _widest(leader: SystemResult, rival: SystemResult, results: Results) -> _Bounds:
    """What their own intervals allow, where they differed too seldom for one of the lead."""
    ahead, behind = figure_of(leader).ci, figure_of(rival).ci
    if not (ahead and behind):
        return None
    low, high = ahead[0] - behind[1], ahead[1] - behind[0]
    return (low, high) if results.favourable == "high" else (-high, -low)


def _could_have_missed(bounds: _Bounds, leader: str, rival: str, write: Write) -> str:
    if bounds is None:
        return "The cases are too few or too alike to say how great a lead could have been missed."
    low, high = bounds
    other_way = f", or of {write(-low)} for {rival}," * (low < 0)
    return f"A true lead of up to {write(high)} for {leader}{other_way} could have been missed."
