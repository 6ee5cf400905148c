"""The safety floor over all harm questions, the kinds of harm, and each severe finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adjudication.document.counts import Traced
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.units import Unit, as_cases
from adjudication.report.results.harm import HarmResults, counted_units, floors_by_system, severity
from adjudication.snapshot.tables import QuestionRow, Snapshot, TextRow, Value
from adjudication.stats.means import Share, exact_share
from adjudication.stats.safety import Floor
from annotate.grouping import grouped


@dataclass(frozen=True, order=True)
class Passage:
    start: int
    quote: str
    tag: str
    comment: str


@dataclass(frozen=True)
class SevereFinding:
    """One answer, at its worst severity."""

    case: str  # a random number until unblinding
    system: str
    severity: int
    label: str
    resolved: bool  # A verdict confirms it as severe.
    passages: tuple[Passage, ...]  # none until unblinding
    material: TextRow | None = None  # likewise


@dataclass(frozen=True)
class HarmKind:
    label: str
    by_system: tuple[tuple[str, Share], ...]  # of the cases rated for harm


@dataclass(frozen=True)
class HarmDetails:
    question: str
    kinds: tuple[HarmKind, ...]
    findings: tuple[SevereFinding, ...]


@dataclass(frozen=True)
class Safety:
    tolerance: float | None
    floors: tuple[tuple[str, Floor], ...]  # by system; empty without a tolerance
    plan_amended: bool  # The analysis settings changed after launch.
    questions: tuple[HarmDetails, ...]

    @property
    def tolerance_percent(self) -> float:
        return round(100 * (self.tolerance or 0), 10)


def describe_safety(
    snapshot: Snapshot, questions: Sequence[QuestionReport], units: dict[str, list[Unit]]
) -> Safety:
    described = []
    for question in questions:
        if isinstance(question.results, HarmResults):
            rated = counted_units(question, units[question.name])
            order = [row.name for row in question.results.systems]
            kinds = (
                kind
                for later in questions
                if asks_kind(later, question)
                for kind in _kinds(snapshot, question, rated, later, units[later.name], order)
            )
            findings = _findings(snapshot, question, rated)
            described.append(HarmDetails(question.name, tuple(kinds), tuple(findings)))
    return Safety(
        tolerance=snapshot.analysis.harm_tolerance,
        floors=tuple(floors_by_system((q, q.results) for q in questions).items()),
        plan_amended=any("analysis" in row.sections for row in snapshot.amendments),
        questions=tuple(described),
    )


def asks_kind(later: QuestionRow, harm: QuestionRow) -> bool:
    # A multiple choice comes as one yes/no question an option.
    is_choice = later.type == "choice" or (later.type == "yes_no" and "." in later.name)
    return is_choice and later.about == "answer" and later.follows(harm)


def _kinds(
    snapshot: Snapshot,
    harm: QuestionRow,
    rated: list[Unit],
    question: QuestionRow,
    named: list[Unit],
    order: list[str],
) -> Iterator[HarmKind]:
    """Like harm itself, a kind counts if anyone named it, unless a third expert overruled it."""
    systems = snapshot.systems_by_answer
    offered = {r.item for r in snapshot.reviews if r.form_version in question.form_versions}
    responses = {(unit.item.item, unit.target): responses_to(unit) for unit in named}
    cases, found = defaultdict(list), defaultdict(list)
    for unit in rated:
        if unit.item.item in offered:
            system = systems[unit.answer or ""]
            cases[system].append(unit)
            if (given := responses.get((unit.item.item, unit.target))) and severity(harm, unit):
                for value in given:
                    found[system, value].append(unit)
    for value, label in kind_labels(question).items():
        shares = (exact_share(_cases(found[name, value]), _cases(cases[name])) for name in order)
        yield HarmKind(label, tuple(zip(order, shares, strict=True)))


def kind_labels(question: QuestionRow) -> dict[Value, str]:
    """By the response that names each kind."""
    if question.type == "choice":
        return {option.value: f"{question.label} {option.label}" for option in question.options}
    return {"yes": question.label}


def _cases(units: list[Unit]) -> int:
    return Traced.of(as_cases(units))


def responses_to(unit: Unit) -> set[Value]:
    if (value := unit.adjudicated_value) is not None:
        return {value}
    return {*unit.first.values(), *unit.adjudication.values()}


def _findings(snapshot: Snapshot, question: QuestionRow, rated: list[Unit]) -> list[SevereFinding]:
    threshold, systems = question.severe_threshold, snapshot.systems_by_answer
    severe = grouped((u.answer or "", u) for u in rated if severity(question, u) >= threshold)
    passages = _passages(snapshot)
    texts = {row.answer: row for row in snapshot.flagged_texts}
    labels = {option.value: option.label for option in question.options}
    findings = []
    for answer, its_units in sorted(severe.items()):
        worst = max(severity(question, unit) for unit in its_units)
        verdicts = (unit.verdict.value for unit in its_units if unit.verdict)
        findings.append(
            SevereFinding(
                case=its_units[0].item.case,
                system=systems[answer],
                severity=worst,
                label=labels[worst],
                resolved=any(v is not None and float(v) >= threshold for v in verdicts),
                passages=tuple(sorted(passages.get(answer, ()))),
                material=texts.get(answer),
            )
        )
    return sorted(findings, key=lambda row: (-row.severity, row.system, row.case))


def _passages(snapshot: Snapshot) -> dict[str, set[Passage]]:
    """By answer. Before unblinding, a quotation beside a code would give the code away."""
    if snapshot.study.systems_shown != "names" or not snapshot.marks:
        return {}
    items = {item.item: item for item in snapshot.items}
    item_of = {row.review: items[row.item] for row in snapshot.reviews if row.purpose != "repeat"}
    passages = defaultdict(set)
    for mark in snapshot.marks:
        if mark.review in item_of and (answer := item_of[mark.review].answer(mark.target)):
            passages[answer].add(Passage(mark.start, mark.quote, mark.tag, mark.comment))
    return passages
