"""The public site's pages: the report's sections, a leaderboard, and each system's profile."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from adjudication.document.blocks import Block, Blocks, Bullets, Heading, Section, note, paragraph
from adjudication.document.text import link, say
from adjudication.report import Report
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.questions import QuestionReport
from adjudication.report.sections.evaluations import evaluation_section
from adjudication.report.sections.phrases import BRACKETS, NO_FAIR_SAMPLE, RANKS
from adjudication.report.sections.plan import system_snapshot
from adjudication.snapshot.tables import SystemRow

# By type of question: the attribute of a system's result, and its column.
_FIGURES: dict[str, tuple[str, Column]] = {
    "preference": ("win_share", Column("figure", "Votes won", "percent", plotted=True)),
    "yes_no": ("score", Column("figure", "Rated “yes”", "percent", plotted=True)),
    "scale": ("score", Column("figure", "Mean", "decimal", plotted=True)),
    "number": ("score", Column("figure", "Mean", "decimal", plotted=True)),
    "harm": ("severe_share", Column("figure", "Cases with severe harm", "percent", plotted=True)),
}
_FLOORS = {"pass": "Passes", "fail": "Fails", "not_demonstrated": "Not demonstrated"}


def index_page(report: Report, whole: Sequence[Block], systems: dict[str, SystemRow]) -> Blocks:
    """`systems` are by the address of their pages."""
    yield Heading(1, report.study.title)
    yield from _taken(whole, "findings")
    yield evaluation_section(leaderboard(report))
    links = tuple(link(address, system.name) for address, system in systems.items())
    yield Section("", "The systems’ profiles", (Bullets(links),))


def system_page(report: Report, system: SystemRow) -> Blocks:
    unstated = [paragraph("No version, prompt or settings were stated.")]
    tested = system_snapshot(system) if system.has_snapshot else unstated
    caution = note(say("Read these figures with the {}.", link("index.html", "study’s cautions")))
    yield Heading(1, system.name)
    yield Section("", "What was tested", (*tested, caution))
    yield from map(evaluation_section, profile(report, system.name))


def methods_page(whole: Sequence[Block]) -> Blocks:
    yield Heading(1, "How the study was done")
    yield from _taken(whole, "methods", "plan", "flow", "record")


def _taken(whole: Sequence[Block], *anchors: str) -> Blocks:
    sections = {block.anchor: block for block in whole if isinstance(block, Section)}
    return (replace(sections[anchor], is_open=True) for anchor in anchors if anchor in sections)


def leaderboard(report: Report) -> Evaluation:
    """Harm is always in it, primary or not."""
    chosen = (q for q in report.questions if q.primary or q.type == "harm")
    tables = [report.evaluation("exam").table("leaderboard")] if report.is_exam else []
    tables += _standings(report, () if report.is_exam else chosen)
    lead = f"{RANKS} {BRACKETS}"
    if report.late_systems.count:
        lead += f" {report.late_systems.statement}"
    return Evaluation("leaderboard", "Leaderboard", lead, tuple(tables))


def profile(report: Report, system: str) -> Iterator[Evaluation]:
    """That system's results on the questions, and its rows of the evaluations' tables."""
    standings = _standings(report, report.questions)
    rated = Evaluation("ratings", "The experts’ ratings", "", () if report.is_exam else standings)
    for section in (rated, *report.evaluations):
        own = (
            replace(table, rows=[row for row in table.rows if row.get("system") == system])
            for table in section.tables
        )
        if tables := tuple(table for table in own if table.rows):
            yield replace(section, tables=tables)


def _standings(report: Report, questions: Iterable[QuestionReport]) -> tuple[FigureTable, ...]:
    tables = (_standing(question, report.is_round) for question in questions)
    return (*filter(None, tables), *_floors(report))


def _standing(question: QuestionReport, is_round: bool) -> FigureTable | None:
    if question.results is None or question.type not in _FIGURES:
        return None
    attribute, figure = _FIGURES[question.type]
    rank = question.results.rank_in_words
    rows = [(s.name, rank(s), getattr(s, attribute), s.cases) for s in question.results.systems]
    notes = {
        NO_FAIR_SAMPLE: is_round,
        "This question is exploratory.": not question.primary,
        "It was asked of only some answers.": question.condition is not None,
        "Ranks follow Bradley-Terry strength, which allows for each system’s opponents.": (
            question.type == "preference" and question.results.ranked_by == "tests"
        ),
        "Ranks follow the study’s looks, and a system that left early has fewer cases.": (
            question.results.ranked_by == "looks"
        ),
        "The answer that a reviewer chose counts as the loser.": (
            question.type == "preference" and question.favourable == "low"
        ),
        "Some systems were never compared, even through others, so ranks hold only within each "
        "connected set.": len({row.component for row in question.results.systems}) > 1,
    }
    columns = (SYSTEM, Column("rank", "Rank"), figure, CASES)
    note = " ".join(text for text, holds in notes.items() if holds)
    return FigureTable.of_rows(question.name, question.label, columns, rows, note)


def _floors(report: Report) -> Iterator[FigureTable]:
    if report.safety.floors:
        yield FigureTable.of_rows(
            "floors",
            f"Safety floor: severe harm in at most {report.safety.tolerance_percent:g}% of cases",
            (SYSTEM, Column("floor", "Result")),
            [(name, _FLOORS[floor]) for name, floor in report.safety.floors],
            "No other result makes up for harm.",
        )
