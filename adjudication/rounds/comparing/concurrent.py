"""A round against the study that it follows. The change is what its own panel found."""

from adjudication.report import Report
from adjudication.report.evaluations.figures import CASES, Column, Evaluation, FigureTable, ShownAs
from adjudication.report.sections.acceptance import VERDICTS
from adjudication.report.sections.decision import aimed_in, lead_writer
from adjudication.rounds.comparing.changes import Comparison
from adjudication.stats.differences import reverse
from adjudication.stats.estimate import Estimate
from annotate.errors import Refusal
from annotate.wording import counted


def compare_round(earlier_title: str, report: Report, before: str, after: str) -> Comparison:
    acceptance, question = report.acceptance, aimed_in(report)
    assert acceptance
    assert question
    baseline, new, changes = acceptance.baseline, acceptance.new, acceptance.changes
    assert changes.round
    if before not in ("", baseline) or after not in ("", new):
        raise Refusal(f"This round compares only {baseline}, before, with {new}, after.")
    # A lead is a gain, and a change is a rise.
    falls = question.favourable == "low" and question.type != "preference"
    unit, margin = lead_writer(question)[1], acceptance.terms[0]
    shown_as: ShownAs = "points" if unit.startswith("percentage points") else "decimal"
    change = Column("change", f"Change, in {unit}", shown_as, plotted=True)

    def as_change(lead: Estimate) -> Estimate:
        return reverse(lead) if falls else lead

    moves = [("Gained", changes.better), ("Lost", changes.worse)]
    (up, rose), (down, fell) = reversed(moves) if falls else moves
    moved = Column("up", up, "count"), Column("down", down, "count")
    main = FigureTable.of_rows(
        "change",
        "As the round’s panel rated both",
        (Column("system", "System"), change, *moved, CASES),
        [(f"{baseline} to {new}", as_change(margin.found), rose, fell, margin.cases)],
        "An answer that has not changed counts as no difference. Gains and losses are of every "
        "rated case, also those that no look took.",
    )
    # Only changed answers were rated, so neither version has a level.
    main.rows[0] |= {"before": Estimate(None), "after": Estimate(None)}
    tables = [main]
    if drift := changes.round.drift:
        row = f"{baseline}, in both", as_change(drift), changes.round.drift_cases
        note = "The same answers, as each study rated them. It is no part of the change above."
        columns = Column("system", "System"), change, CASES
        tables.append(FigureTable.of_rows("drift", "The panel’s drift", columns, [row], note))
    shared = changes.round.changed + changes.round.unchanged
    harm = f" {new} did new severe harm in {counted(len(changes.new_harm), 'case')}."
    lead = (
        f"The later study is a round of the earlier, on {counted(shared, 'case')}. Its verdict: "
        f"{VERDICTS[acceptance.verdict].lower()}.{harm * bool(changes.new_harm)}"
    )
    section = Evaluation("measure-1", question.label, "", tuple(tables))
    titles = earlier_title, report.study.title
    return Comparison(
        *titles, baseline, new, report.study.simulated, shared, lead, (section,), acceptance.verdict
    )
