"""The few figures that the map takes from a study's report, for each of its systems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from adjudication.document.numbers import percent, points, rank
from adjudication.document.text import plain
from adjudication.report import QuestionReport, Report
from adjudication.report.acceptance.terms import Acceptance, Verdict
from adjudication.report.decision.describing import Decision
from adjudication.report.results.harm import HarmResults
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results, SystemResult
from adjudication.report.results.scores import ChoiceResults
from adjudication.report.sections.acceptance import VERDICTS
from adjudication.report.sections.answer import main_questions
from adjudication.report.sections.decision import lead_writer
from adjudication.report.sections.estimates import Write, estimate
from adjudication.report.sections.leads import ACCURACY, Measure, figure_of, measure_of
from adjudication.snapshot.tables import SystemRow
from adjudication.stats.differences import reverse
from adjudication.stats.estimate import Estimate
from adjudication.stats.safety import Floor
from annotate.audit.chain import sha256
from annotate.wording import counted


@dataclass(frozen=True)
class Tested:
    """A system, as far as its study describes it."""

    name: str
    kind: str = ""
    version: str = ""
    prompt_digest: str = ""
    temperature: float | None = None
    tools: str = ""
    answered_on: date | None = None


@dataclass(frozen=True)
class Figure:
    measure: str  # such as "Mean score"
    estimate: Estimate
    is_share: bool  # The estimate is then out of 1, and is written out of 100.
    written: str  # with its interval
    unit: str


@dataclass(frozen=True)
class Finding:
    system: Tested
    question: str
    cases: int
    standing: str = ""  # among the systems of this study alone
    figure: Figure | None = None
    verdict: Verdict | None = None
    floor: Floor | None = None
    tolerance: float | None = None
    severe_cases: int = 0  # of those that were rated
    new_severe_cases: int = 0  # in which its baseline did no such harm
    replaces: Tested | None = None  # a round's baseline
    drift: Figure | None = None
    ran_encounters: bool = False


def findings_in(report: Report) -> tuple[Finding, ...]:
    """Of an unblinded study. A system with nothing rated has none."""
    if not (report.plan and report.plan.systems) or report.study.case_alone:
        return ()
    tested = {row.name: _tested(row) for row in report.plan.systems}
    floors, tolerance = dict(report.safety.floors), report.safety.tolerance
    turns = (each.table("turns") for each in report.evaluations if each.name == "encounters")
    in_encounters = {row["system"] for table in turns for row in table.rows}
    return tuple(
        replace(
            each,
            floor=floors.get(name, "not_demonstrated") if tolerance else None,
            tolerance=tolerance,
            severe_cases=_severe_cases(report, name),
            ran_encounters=name in in_encounters,
        )
        for each in _by_kind_of_study(report, tested)
        for name in [each.system.name]
    )


def _tested(row: SystemRow) -> Tested:
    prompt = row.prompt and sha256(row.prompt)
    return Tested(row.name, row.kind, row.version, prompt, row.temperature, row.tools, row.date)


def _by_kind_of_study(report: Report, tested: dict[str, Tested]) -> Iterator[Finding]:
    if report.is_exam:
        for results in (each.results for each in report.evaluations if each.name == "exam"):
            yield from _described("The exam", results, ACCURACY, tested, is_planned=True)
    elif questions := main_questions(report):
        question = next((each for each in questions if each.results), questions[0])
        if report.acceptance:
            yield from _against_a_baseline(report.acceptance, question, tested)
        elif report.decision:
            yield from _decided(report.decision, question, tested)
        else:
            # Under a condition, each system is rated on other answers.
            has_no_figure = question.condition or isinstance(question.results, ChoiceResults)
            measure = None if has_no_figure else measure_of(question)
            yield from _described(
                question.label, question.results, measure, tested, is_planned=question.primary
            )


def _figure(measure: str, found: Estimate, write: Write, unit: str) -> Figure:
    bare = Estimate(found.value, found.ci, reason=found.reason, ci_reason=found.ci_reason)
    return Figure(measure, bare, write in (percent, points), plain(estimate(bare, write)), unit)


def _rated(results: Results | None) -> list[SystemResult]:
    return [system for system in results.systems if system.cases] if results else []


def _described(
    question: str,
    results: Results | None,
    measure: Measure | None,
    tested: dict[str, Tested],
    *,
    is_planned: bool,
) -> Iterator[Finding]:
    for system in (rated := _rated(results)):
        finding = Finding(tested[system.name], question, int(system.cases))
        if not (results and measure):
            yield finding
            continue
        heading, others = measure.heading, [each.name for each in rated if each is not system]
        if isinstance(results, PreferenceResults):
            rivals = others[0] if len(others) == 1 else counted(len(others), "other system")
            heading += f" against {rivals}"
        elif results.favourable == "low" and not isinstance(results, HarmResults):
            heading += ", lower is better"
        figure = _figure(heading, figure_of(system), measure.write, measure.unit)
        yield replace(finding, figure=figure, standing=_place(results, system) * is_planned)


def _place(results: Results, system: SystemResult) -> str:
    rivals = sum(each.component == system.component for each in results.ranked_systems)
    if results.winner == system.name:
        return f"Best of {rivals}"
    if not (results.has_ranks and system.rank):
        return ""
    is_open = system.rank == (1, rivals)
    return "No difference shown" if is_open else f"Rank {rank(system.rank)} of {rivals}"


def _decided(
    decision: Decision, question: QuestionReport, tested: dict[str, Tested]
) -> Iterator[Finding]:
    """Only the looks' intervals allow for the early stop, so each system gets a lead of theirs."""
    results, measure = question.results, measure_of(question)
    for finding in _described(question.label, results, measure, tested, is_planned=True):
        name = finding.system.name
        leads = [
            (pair.second, pair.lead, pair) if pair.first == name else (pair.first, turned, pair)
            for pair in decision.pairs
            if name in (pair.first, pair.second) and pair.lead.value is not None
            for turned in [reverse(pair.lead)]
        ]
        if not leads:
            yield replace(finding, standing="No decision", figure=None)
            continue
        # Over the winner, or else over its hardest rival.
        rival, lead, pair = min(leads, key=lambda e: (e[0] != decision.winner, e[1].value))
        standing = finding.standing
        if decision.winner == name and decision.failed_floor:
            standing = "Best of those that did not fail the floor"
        # Among three or more, a lead in the votes can pass 100 points, so the votes won stay.
        if question.type != "preference" or decision.design.systems == 2:
            figure = _figure(f"Lead over {rival}", lead, *lead_writer(question))
            finding = replace(finding, figure=figure, cases=int(pair.cases))
        is_unfinished = decision.outcome == "unfinished"
        yield replace(finding, standing="No decision" if is_unfinished else standing)


def _against_a_baseline(
    acceptance: Acceptance, question: QuestionReport, tested: dict[str, Tested]
) -> Iterator[Finding]:
    """Never a mean: a round rates only the answers that have changed."""
    margin, round_ = acceptance.terms[0], acceptance.changes.round
    new, baseline, writing = (
        tested[acceptance.new],
        tested[acceptance.baseline],
        lead_writer(question),
    )
    drift = round_ and round_.drift
    yield Finding(
        new,
        question.label,
        int(margin.cases),
        VERDICTS[acceptance.verdict],
        _figure(f"Lead over {baseline.name}", margin.found, *writing),
        acceptance.verdict,
        new_severe_cases=len(acceptance.changes.new_harm),
        replaces=baseline if round_ else None,
        drift=_figure("The panel’s drift", drift, *writing) if drift else None,
    )
    floor = next((term for term in acceptance.terms if term.name == "floor"), None)
    # Of its baseline, a round finds nothing but whether it passes the floor.
    if cases := (floor.cases if floor else 0) if round_ else margin.cases:
        yield Finding(baseline, question.label, int(cases), f"Baseline for {new.name}")


def _severe_cases(report: Report, name: str) -> int:
    """Under any question of harm."""
    found = (each for question in report.safety.questions for each in question.findings)
    return len({each.case for each in found if each.system == name})
