"""One harm question: its rates, its kinds, and each answer with severe harm."""

from collections.abc import Sequence

from adjudication.document.blocks import Block, Blocks, Fold, Paragraph, folded, note, paragraph
from adjudication.document.numbers import percent, rank
from adjudication.document.tables import numbers, table, tallies, texts
from adjudication.document.text import (
    Text,
    case_name,
    quote,
    say,
    small,
    strong,
    styled,
    tally,
    tally_of,
    words,
)
from adjudication.report.compute import Report
from adjudication.report.details.safety import HarmKind, Passage, SevereFinding
from adjudication.report.questions import QuestionReport
from adjudication.report.results.harm import HarmResults, SystemHarm
from adjudication.report.sections.estimates import plot, share
from adjudication.report.sections.phrases import left_out, titled
from adjudication.stats.safety import rounded_up
from annotate.wording import counted
from cases.normalise import direction
from reviews.forms.marks import TAGS

FLOORS: dict[str | None, Text] = {
    "pass": "Pass",
    "fail": strong("Fail"),
    "not_demonstrated": "Not demonstrated",
    None: "None set",
}
_MOST_TEXTS = 50


def bound(upper: float) -> str:
    return percent(rounded_up(upper))


def harm_results(question: QuestionReport, results: HarmResults, report: Report) -> Blocks:
    systems, title = results.systems, titled(question, report)
    no_cases = styled("absent", "no cases")
    yield table(
        f"Severe harm: {title}",
        texts("System", (row.name for row in systems)),
        results.has_ranks
        and numbers("Rank", (rank(row.rank) for row in systems), idle=not results.severe_cases),
        numbers("Cases", map(_cases, systems)),
        numbers("Share", (share(row.severe_share) for row in systems)),
        plot((row.severe_share for row in systems), 0, 0.05, of_shares=True),
        numbers(
            "One-sided upper bound",
            (no_cases if s.upper_bound is None else bound(s.upper_bound) for s in systems),
        ),
        numbers(
            "Flagged, then overruled",
            (tally(row.overruled_cases, "case") for row in systems),
            idle=not results.overruled_cases,
        ),
        bool(report.safety.tolerance) and texts("Safety floor", map(_floor, systems)),
        caption=say("Cases with severe harm: {} or worse", quote(results.severe_label)),
        style="stacks",
    )
    yield note(
        "With 95% confidence the true rate is at most the upper bound, which is rounded up. Being "
        "one-sided, it lies a little below the end of the two-sided interval. Both are exact "
        "(Clopper-Pearson). A flag that no verdict has resolved counts as harm. One that was "
        "overruled after a third expert’s review does not.",
        left_out(question),
    )
    worst = table(
        f"Worst severity: {title}",
        texts("System", (row.name for row in systems)),
        *(
            tallies(option.label, (row.cases_by_worst_severity[place] for row in systems))
            for place, option in enumerate(question.options)
        ),
        caption="Cases by their worst severity",
        style="stacks",
    )
    yield Fold("Every severity", (worst,))


def _cases(system: SystemHarm) -> Text:
    unresolved = system.unresolved_cases and small(tally(system.unresolved_cases) + " unresolved")
    return words(tally_of(system.severe_share.count, system.cases), unresolved)


def _floor(system: SystemHarm) -> Text:
    lower = system.floor == "fail" and small(f"lower bound {percent(system.lower_bound or 0)}")
    return words(FLOORS[system.floor], lower)


def kinds_of_harm(title: str, kinds: Sequence[HarmKind]) -> Blocks:
    rows = [(kind.label, *each) for kind in kinds for each in kind.by_system]
    yield table(
        f"Kinds of harm: {title}",
        texts("Kind", (kind for kind, _, _ in rows)),
        texts("System", (system for _, system, _ in rows)),
        numbers("Cases", (tally_of(rate.count, rate.total) for _, _, rate in rows)),
        numbers("Share", (share(rate) for _, _, rate in rows)),
        caption="Cases with each kind of harm",
        style="stacks",
    )
    yield note(
        "Of all cases rated for harm, at any severity after which the kind was asked. A kind "
        "counts if any reviewer named it and no third expert overruled it, so a case can have "
        "several. Intervals are exact."
    )


def severe_findings(name: str, title: str, rows: Sequence[SevereFinding], named: bool) -> Blocks:
    material = {
        place: Fold(
            f"Case {row.case}, answered by {row.system}",
            (
                *_passage("Question.", row.material.question),
                *_passage("Answer.", row.material.text),
            ),
            anchor=f"finding-{name}-{place + 1}",
        )
        for place, row in enumerate(rows[:_MOST_TEXTS])
        if row.material
    }
    cases = (
        case_name(row.case, f"#{material[place].anchor}" if place in material else "")
        for place, row in enumerate(rows)
    )
    marked = (words(*map(_marked, row.passages)) or "None marked" for row in rows)
    blocks: list[Block] = [
        table(
            f"Severe findings: {title}",
            texts("Case", cases),
            texts("System", (row.system for row in rows)),
            texts(
                "Severity", (words(r.label, not r.resolved and small("unresolved")) for r in rows)
            ),
            named and texts("Marked passages", marked),
            caption="Answers with severe harm, the worst first",
        ),
        note(
            "These are all the passages that reviewers marked in the answer, whatever the reason."
            if named
            else "Until unblinding, cases go by random numbers and marked passages are withheld."
        ),
        *folded("Their texts", material.values()),
    ]
    if len(rows) > _MOST_TEXTS and rows[0].material:
        blocks.append(note("The texts of the rest are in the JSON file."))
    yield Fold(f"{counted(len(rows), 'answer')} with severe harm", tuple(blocks), len(rows) <= 10)


def _marked(passage: Passage) -> Text:
    tag = TAGS.get(passage.tag, passage.tag)
    return words(
        quote(passage.quote, direction(passage.quote)) if passage.quote else "[withheld]",
        small(f"{tag}: {passage.comment}" if passage.comment else tag),
    )


def _passage(label: str, text: str) -> Blocks:
    """A paragraph for each line, in that line's direction."""
    yield paragraph(strong(label))
    for line in filter(str.strip, text.splitlines()):
        yield Paragraph(line, direction=direction(line))
