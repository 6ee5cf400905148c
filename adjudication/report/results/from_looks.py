"""With an aim, only the looks give its question's winner, ranks and tests, and the floor."""

from collections import Counter
from dataclasses import replace

from adjudication.report.results.harm import HarmResults
from adjudication.report.results.ranks import Comparison, Results
from adjudication.snapshot.tables import DesignTables, QuestionRow, Snapshot
from adjudication.stats.estimate import Estimate, undefined
from reviews.design.records import Look, PairAtLook


def shown_looks(snapshot: Snapshot) -> list[Look] | None:
    """None while they are sealed. A test against a baseline would tell whose code is whose."""
    design, shown = snapshot.design, snapshot.study.systems_shown
    if design is None or shown == "none" or (design.terms.margin and shown != "names"):
        return None
    return [row.look for row in design.looks]


def is_aimed(question: QuestionRow, design: DesignTables) -> bool:
    return design.question == (question.score_of or question.name) and not question.per_criterion


def lead_of(pair: PairAtLook, sign: int = 1) -> Estimate:
    if not pair.cases:
        return undefined("no_shared_cases")
    value, width = sign * pair.difference + 0, pair.half_width
    if not width:
        return Estimate(value, ci_reason="zero_width" if pair.cases > 1 else "few_cases")
    return Estimate(value, (value - width, value + width))


def by_the_looks(snapshot: Snapshot, question: QuestionRow, results: Results) -> Results:
    if (design := snapshot.design) is None:
        return results
    results = without_tests(results)
    if isinstance(results, HarmResults) and design.terms.floor_cases:
        return _with_registered_floor(design, question, results)
    if not is_aimed(question, design):
        return results
    last = next(reversed(shown_looks(snapshot) or []), None)
    pairs = [_compared(design, pair, results) for pair in last.pairs if pair.look] if last else []
    ahead = Counter(pair.better for pair in pairs)
    behind = Counter(p.second if p.better == p.first else p.first for p in pairs if p.better)
    winner = design.systems[last.winner] if last and last.winner is not None else None
    if winner and last and all(each.verdict != "fail" for each in last.floors):
        ahead[winner] = len(design.systems) - 1  # Each of the others has been beaten.
    ranks = {n: (1 + behind[n], len(design.systems) - ahead[n]) for n in design.systems}
    is_ranked = bool(pairs) and design.terms.aim != "non-inferior"
    systems = [replace(s, rank=ranks[s.name] if is_ranked else None) for s in results.systems]
    return replace(
        results,
        systems=tuple(sorted(systems, key=lambda system: sum(system.rank or ()))),
        comparisons=tuple(pairs),
        family_size=len(pairs),
        tested=len(pairs),
        winner=winner,
        ranked_by="looks" if is_ranked else "nothing",
    )


def without_tests(results: Results) -> Results:
    untested = (
        Comparison(p.first, p.second, p.difference, p.cases, "none", None)
        for p in results.comparisons
    )
    return replace(
        results,
        systems=tuple(replace(system, rank=None) for system in results.systems),
        comparisons=tuple(untested),
        family_size=0,
        tested=0,
        winner=None,
        ranked_by="nothing",
    )


def _compared(design: DesignTables, pair: PairAtLook, results: Results) -> Comparison:
    first, second = design.systems[pair.first], design.systems[pair.second]
    differs = bool(pair.decided) and design.terms.aim != "non-inferior"
    difference = lead_of(pair, -1 if results.favourable == "low" else 1)
    better = (first if pair.decided > 0 else second) if differs else None
    return Comparison(
        first, second, difference, pair.cases, "sequential", None, None, differs, better
    )


def _with_registered_floor(
    design: DesignTables, question: QuestionRow, results: HarmResults
) -> Results:
    """Before its one test nobody has passed, though the cases so far may already fail a system."""
    floors = design.looks[-1].look.floors if design.looks else ()
    tested = {design.systems[f.system]: f.verdict for f in floors if f.question == question.name}
    systems = (
        replace(s, floor=tested.get(s.name, "fail" if s.floor == "fail" else "not_demonstrated"))
        for s in results.systems
    )
    return replace(results, systems=tuple(systems))
