"""Sequential diagnosis: the steps of a work-up, their cost, and the results that they rest on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.passing import kind_of
from adjudication.report.evaluations.rated import ByAnswer, Rated, only
from adjudication.report.ratings.units import Unit
from adjudication.report.results.harm import counted_units, severity
from adjudication.report.results.scores import indicator
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.means import Share, exact_share
from annotate.grouping import grouped
from cases.tables.table import folded

ON_THE_FRONTIER, NOT_PLACED = "Yes", "Not placed"
_MOST_UNPRICED = 30


def describe(rated: Rated) -> Evaluation | None:
    of_steps = [row for row in rated.snapshot.questions if row.per_step]
    if not (of_steps or rated.plan.prices):
        return None
    tables = (*_frontier(rated), *map(partial(_steps, rated), of_steps), *_simulated(rated))
    lead = "Adapted from SDBench and AgentClinic."
    if not rated.plan.prices:
        lead += " The study has no price list, so costs are not measured."
    return Evaluation("work-ups", "The work-ups", lead, tables)


def _steps(rated: Rated, question: QuestionRow) -> FigureTable:
    steps = Counter(unit.answer or "" for unit in rated.scored(question))
    each = {}
    for option in question.options:
        found: dict[str, float] = dict.fromkeys(steps, 0)
        for unit, value in rated.final_scores(question, partial(indicator, option.value)):
            found[unit.answer or ""] += value
        each[option] = rated.share({answer: found[answer] / steps[answer] for answer in steps})
    return FigureTable(
        question.name,
        f"Step by step: {question.label}",
        (SYSTEM, Column("rating", "Rating"), Column("share", "Steps", "percent", True), CASES),
        [
            {"rating": option.label, "system": s, "share": share[s], "cases": share[s].cases}
            for s in rated.systems
            for option, share in each.items()
        ],
        "The share of a work-up’s steps, averaged over cases. A work-up with no step is left out.",
    )


def _costs(rated: Rated) -> tuple[ByAnswer, dict[tuple[str, str], list[str]]]:
    """Of each answer's priced tests; and by system and unpriced test, who ordered it."""
    prices = {folded(name): price for name, price in (rated.plan.prices or {})["tests"].items()}
    costs: dict[str, float] = dict.fromkeys(rated.case_of, 0)
    unpriced = defaultdict(list)
    for row in rated.snapshot.work_ups:
        if row.kind == "test":
            priced = [prices[folded(name)] for name in row.names if folded(name) in prices]
            if row.price is not None:
                costs[row.answer] += row.price
            elif priced:
                costs[row.answer] += priced[0]
            else:
                unpriced[rated.system_of[row.answer], ": ".join(row.names)[:80]].append(row.answer)
    return costs, unpriced


def _severe(rated: Rated) -> dict[str, Share]:
    harms = (row for row in rated.snapshot.questions if row.type == "harm")
    given = [(h, unit) for h in harms for unit in counted_units(h, rated.units[h.name])]
    severe = [unit for harm, unit in given if severity(harm, unit) >= harm.severe_threshold]

    def cases(system: str, units: Iterable[Unit]) -> int:
        return Traced.of(rated.cases_of(system, (unit.answer or "" for unit in units)))

    every = [unit for _, unit in given]
    return {s: exact_share(cases(s, severe), cases(s, every)) for s in rated.systems}


def _frontier(rated: Rated) -> Iterator[FigureTable]:
    if not (prices := rated.plan.prices):
        return
    costs, unpriced = _costs(rated)
    passing, cost, severe = rated.share(rated.passes), rated.mean(costs), _severe(rated)
    ordered = grouped((system, a) for (system, _), answers in unpriced.items() for a in answers)
    lacking = {system: rated.count(ordered[system]) for system in rated.systems}
    ordering = {rated.system_of[r.answer] for r in rated.snapshot.work_ups if r.kind == "test"}
    # In an encounter, a test cannot be had in words, so ordering none costs nothing.
    ordering |= {rated.system_of[r.answer] for r in rated.snapshot.origins if r.origin.encounter}
    # Lower is better on each.
    placed = {
        system: (-(share.value or 0), cost[system].value or 0, severe[system].value or 0)
        for system, share in passing.items()
        if share.cases and system in ordering and not lacking[system]
    }
    systems = sorted(rated.systems, key=lambda system: cost[system].value or 0)
    places = dict.fromkeys(placed, "No") | dict.fromkeys(unbeaten(placed), ON_THE_FRONTIER)
    priced = Column("cost", f"Priced tests, mean {prices['currency']} a case", "decimal")
    yield FigureTable.of_columns(
        "frontier",
        "Accuracy, cost and harm",
        {
            SYSTEM: systems,
            Column("kind", "Kind"): (kind_of(rated, s) for s in systems),
            Column("share", rated.plan.pass_label, "percent"): (passing[s] for s in systems),
            priced: (cost[s] for s in systems),
            Column("unpriced", "Unpriced tests", "count"): (lacking[s] for s in systems),
            Column("severe", "Severe harm", "percent"): (severe[s] for s in systems),
            Column("frontier", "On the frontier"): (places.get(s, NOT_PLACED) for s in systems),
            CASES: (cost[s].cases for s in systems),
        },
        f"Prices for {prices['region']}, as of {prices['date']}. A system is on the frontier if no "
        "other is at least as good on all three and better on one; that compares estimates, and is "
        "no test. With an unpriced test its cost is only a lower bound, so it is not placed. Nor "
        "is one with no test on record, which may have asked for its tests in words.",
    )
    if unpriced:
        columns = Column("test", "Test"), SYSTEM, Column("times", "Times ordered", "count")
        commonest = sorted(unpriced.items(), key=lambda each: -len(each[1]))[:_MOST_UNPRICED]
        rows = [(test, system, rated.count(answers)) for (system, test), answers in commonest]
        cut = f": the first {len(rows)} of {len(unpriced):,}" * (len(rows) < len(unpriced))
        yield FigureTable.of_rows("unpriced", f"Tests with no price{cut}", columns, rows)


def _simulated(rated: Rated) -> Iterator[FigureTable]:
    if not (results := [row for row in rated.snapshot.work_ups if row.kind == "result"]):
        return
    made_up = Counter(row.answer for row in results if row.simulated)
    share = rated.ratio(made_up, Counter(row.answer for row in results))
    touched = {rated.case_of[answer] for answer in made_up}
    clean = [answer for answer, case in rated.case_of.items() if case not in touched]
    whole, without = rated.share(rated.passes), rated.share(only(rated.passes, clean))
    label = rated.plan.pass_label
    yield FigureTable.of_columns(
        "simulated",
        "Simulated results",
        {
            SYSTEM: rated.systems,
            Column("simulated", "Results that were simulated", "percent"): share.values(),
            Column("whole", f"{label}, all cases", "percent"): whole.values(),
            CASES: (each.cases for each in whole.values()),
            Column("without", f"{label}, without those cases", "percent"): without.values(),
            Column("cases_left", "Cases left", "count"): (each.cases for each in without.values()),
        },
        "A case is left out for every system if any of them was given a simulated result in it.",
    )


def unbeaten(points: Mapping[str, Sequence[float]]) -> set[str]:
    """The Pareto frontier, where lower is better on every axis."""
    rounded = {name: [round(x, 9) for x in point] for name, point in points.items()}
    return {
        name
        for name, own in rounded.items()
        if not any(
            other != own and all(theirs <= ours for theirs, ours in zip(other, own, strict=True))
            for other in rounded.values()
        )
    }
