"""Each model judge beside the experts. Their final word is the reference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from statistics import median

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import (
    CASES,
    SYSTEM,
    Cell,
    Column,
    Evaluation,
    FigureTable,
    Row,
    ShownAs,
)
from adjudication.report.evaluations.rated import ByAnswer, Rated, only
from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import JudgeRow
from adjudication.stats.estimate import Estimate
from adjudication.stats.judge import agreement_of, calibrate, corrected_mean, gap_between
from annotate.grouping import in_order_of_key

_Pair = frozenset[str]
_Labels = list[tuple[str, str, str]]  # a group, and two labels of one thing
_TIE = "tie"


def describe(rated: Rated) -> Evaluation | None:
    tables: list[FigureTable] = []
    for number, judge in enumerate(rated.snapshot.judges, 1):
        own = _of_pairs if rated.snapshot.study.kind == "pairwise" else _of_answers
        for table in (_frozen(judge), *own(rated, judge)):
            caption = f"{judge.name} {judge.version}: {table.caption}"
            tables.append(replace(table, name=f"{table.name}_{number}", caption=caption))
    lead = "No judge counts as an expert, or in any other section. Reviewers never saw a verdict."
    return Evaluation("judges", "Model judges", lead, tuple(tables)) if tables else None


def _listing(
    name: str, caption: str, shown_as: ShownAs, rows: Mapping[str, Cell], note: str
) -> FigureTable:
    value = Column("value", "Percentage points" if shown_as == "points" else "Value", shown_as)
    return FigureTable.of_rows(name, caption, (Column("what", "What"), value), rows.items(), note)


def _frozen(judge: JudgeRow) -> FigureTable:
    facts: dict[str, Cell] = {
        "Temperature": "Not set" if judge.temperature is None else f"{judge.temperature:g}",
        "Rubric": judge.rubric_version,
        "Prompt": judge.prompt,
        "Verdicts": len(judge.verdicts),
        "Unreadable, and never scored": sum(not value for *_, value in judge.verdicts),
    }
    if judge.versions_returned:
        facts["Version that its endpoint returned"] = ", ".join(judge.versions_returned)
    if judge.pass_from is not None:
        facts["Least score that passes"] = f"{judge.pass_from:g}"
    return _listing("frozen", "as frozen", "text", facts, "")


def _of_answers(rated: Rated, judge: JudgeRow) -> Iterator[FigureTable]:
    said = {answer: float(value == "pass") for answer, _, value in judge.verdicts if value}
    expert = only(rated.passes, said)
    cases = in_order_of_key((rated.group_of[a], (expert[a], said[a])) for a in expert)
    found = calibrate(cases, rated.seed)

    def where(theirs: int, its: int) -> Iterator[str]:
        return (rated.case_of[a] for a in expert if (expert[a], said[a]) == (theirs, its))

    rates: dict[str, Cell] = {
        "Experts fail it, and so does the judge": Traced(found.table["tp"], where(0, 0)),
        "Experts fail it, and the judge passes it": Traced(found.table["fn"], where(0, 1)),
        "Experts pass it, and the judge fails it": Traced(found.table["fp"], where(1, 0)),
        "Both pass it": Traced(found.table["tn"], where(1, 1)),
        "Sensitivity": found.sensitivity,
        "Specificity": found.specificity,
        "False-pass rate": found.false_pass_rate,
        "Macro-F1": found.macro_f1,
    }
    note = f"A positive is an answer that the experts failed. Of {len(cases):,} cases."
    yield _listing("rates", "against the experts", "percent", rates, note)
    labels = [(rated.group_of[a], str(expert[a]), str(said[a])) for a in expert]
    yield _agreement(rated, labels, _experts_on_answers(rated, expert), [])
    leniency = {answer: said[answer] - expert[answer] for answer in expert}
    middle = median([rated.words_of[answer] for answer in expert] or [0])
    longer = {answer for answer in expert if rated.words_of[answer] > middle}
    biases = {"Longer half of the answers, minus the shorter": _gap(rated, leniency, longer)}
    if judge.own_system:
        own = {answer for answer in expert if rated.system_of[answer] == judge.own_system}
        biases[f"{judge.own_system}, minus the other systems"] = _gap(rated, leniency, own)
    note = "Differences, in percentage points, in how much more the judge passes than the experts."
    yield _listing("bias", "length bias and self-preference", "points", biases, note)
    yield _corrected(rated, judge, said, expert)


def _gap(rated: Rated, values: ByAnswer, first: set[str]) -> Estimate:
    rows = [(rated.group_of[answer], answer in first, value) for answer, value in values.items()]
    return gap_between(rows, rated.seed)


def _experts_on_answers(rated: Rated, answers: Iterable[str]) -> _Labels:
    good: dict[str, dict[str, list[float]]] = {answer: defaultdict(list) for answer in answers}
    for name in rated.plan.passes:
        for question in rated.wordings(name):
            for unit in rated.scored(question):
                for reviewer, value in unit.first.items() if unit.answer in good else ():
                    good[unit.answer or ""][reviewer].append(rated.is_good(question, value))
    return [
        (rated.group_of[answer], str(min(one)), str(min(other)))
        for answer, by_reviewer in good.items()
        for one, other in combinations(by_reviewer.values(), 2)
    ]


def _both_ways(labels: _Labels) -> _Labels:
    return [*labels, *((group, b, a) for group, a, b in labels)]


def _agreement(
    rated: Rated, with_judge: _Labels, among_experts: _Labels, in_two_orders: _Labels
) -> FigureTable:
    between = {"Judge and experts": with_judge, "Two experts": _both_ways(among_experts)}
    if in_two_orders:
        between["The judge, and itself with the answers swapped"] = _both_ways(in_two_orders)
    case_of = {rated.group_of[answer]: case for answer, case in rated.case_of.items()}
    rows: list[Row] = [
        (who, *agreement_of(labels, rated.seed), Traced.of({case_of[g] for g, *_ in labels}))
        for who, labels in between.items()
    ]
    columns = (
        *(Column("who", "Between"), Column("same", "Same verdict", "percent")),
        *(Column("kappa", "Cohen’s kappa", "decimal"), CASES),
    )
    note = "The experts’ own is of first ratings. A final word is steadier, and so easier to match."
    return FigureTable.of_rows("agreement", "agreement", columns, rows, note)


def _corrected(rated: Rated, judge: JudgeRow, said: ByAnswer, expert: ByAnswer) -> FigureTable:
    sampled = {item.group for item in rated.snapshot.items}
    rest = only(said, (answer for answer in said if rated.group_of[answer] not in sampled))
    scores = (rated.by_case(each).T for each in (expert, only(said, expert), rest))
    alone, experts = rated.share(said), rated.share(expert)
    rows = []
    for system, *columns_of in zip(rated.systems, *scores, strict=True):
        theirs, its, others = (column[np.isfinite(column)] for column in columns_of)
        corrected: Cell = "refused"
        if not judge.sample_in_doubt:
            corrected = corrected_mean(theirs, its, others, sampled_at_random=True)
        counts = experts[system].cases, Traced(len(others), rated.cases_of(system, rest))
        rows.append((system, alone[system], experts[system], corrected, *counts))
    columns = (
        *(SYSTEM, Column("judge", "Judge alone", "percent")),
        Column("experts", "Experts alone", "percent"),
        Column("corrected", "Corrected", "percent"),
        *(Column("cases", "Cases with experts", "count"), Column("others", "Other cases", "count")),
    )
    note = (
        "By prediction-powered inference (PPI++): the experts’ figure, moved by what the judge saw "
        "in the other cases, as far as it has proved to follow them."
    )
    if not rest:
        note = "The experts had every case that the judge had, so there is nothing to correct."
    if judge.sample_in_doubt:
        note = f"A correction needs a random sample, but {judge.sample_in_doubt}."
    caption = f"“{rated.plan.pass_label}” in the whole set"
    return FigureTable.of_rows("corrected", caption, columns, rows, note)


def _of_pairs(rated: Rated, judge: JudgeRow) -> Iterator[FigureTable]:
    asked = [row for row in rated.snapshot.questions if row.type == "preference"]
    units = rated.scored(max(asked, key=lambda row: row.primary)) if asked else []
    votes = {_pair(unit): [_winner(unit, value) for value in unit.first.values()] for unit in units}
    final = {_pair(unit): word for unit in units if (word := _final_word(unit))}
    # The answer that the judge saw first, the other, and its winner. Then with the experts'.
    said = [
        (one, two, {"answer_1": one, "answer_2": two}.get(value, _TIE))
        for one, two, value in judge.verdicts
        if value and two
    ]
    both = [(a, b, its, final[pair]) for a, b, its in said if (pair := frozenset((a, b))) in final]

    def side(winner: str, first: str) -> str:
        return winner if winner == _TIE else str(winner == first)

    labels = [(rated.group_of[a], side(theirs, a), side(its, a)) for a, _, its, theirs in both]
    among = [
        (rated.group_of[a], side(one, a), side(other, a))
        for a, b, *_ in both
        for one, other in combinations(votes[frozenset((a, b))], 2)
    ]
    winners = {(a, b): its for a, b, its in said}
    swapped = [
        (rated.group_of[a], side(its, a), side(winners[b, a], a))
        for (a, b), its in winners.items()
        if a < b and (b, a) in winners
    ]
    yield _agreement(rated, labels, among, swapped)
    words, own = rated.words_of, judge.own_system
    favoured = {
        "The longer answer": [
            (max(a, b, key=words.__getitem__), *rest)
            for a, b, *rest in both
            if words[a] != words[b]
        ],
        "The answer that the judge saw first": [(a, *rest) for a, _, *rest in both],
    }
    if own:
        favoured[own] = [(x, *r) for a, b, *r in both for x in (a, b) if rated.system_of[x] == own]
    biases = {what: _lean(rated, pairs) for what, pairs in favoured.items()}
    note = (
        "How much more of the votes the judge gives it than the experts do, in percentage points. "
        "A tie is half a vote. No bias gives 0. A judge that gets both orders, and always chooses "
        "the first, gives 50."
    )
    yield _listing("bias", "position, length and self-preference", "points", biases, note)


def _lean(rated: Rated, pairs: list[tuple[str, ...]]) -> Estimate:
    rows = [
        (rated.group_of[answer], is_judge, 0.5 if winner == _TIE else float(winner == answer))
        for answer, its, theirs in pairs
        for is_judge, winner in ((True, its), (False, theirs))
    ]
    return gap_between(rows, rated.seed)


def _pair(unit: Unit) -> _Pair:
    return frozenset((unit.item.answer_1, unit.item.answer_2 or ""))


def _winner(unit: Unit, value: int | float | str) -> str:
    return unit.item.answer(value) or _TIE


def _final_word(unit: Unit) -> str | None:
    """The third expert's, or else that of more than half of the first votes."""
    if unit.adjudicated_value is not None:
        return _winner(unit, unit.adjudicated_value)
    [(winner, votes)] = Counter(_winner(unit, v) for v in unit.first.values()).most_common(1)
    return winner if 2 * votes > len(unit.first) else None
