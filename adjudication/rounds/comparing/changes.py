"""The paired change from a system in one study to a system in another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from adjudication.document.blocks import Blocks, Heading, paragraph
from adjudication.document.text import quote, say, strong
from adjudication.report.evaluations.figures import CASES, Column, Evaluation, FigureTable, ShownAs
from adjudication.report.sections.evaluations import evaluation_section
from adjudication.rounds.comparing.outcomes import Measure, Outcomes, pooled, pooled_alike
from adjudication.stats.differences import paired_change
from adjudication.stats.estimate import NEGLIGIBLE, Estimate
from adjudication.stats.means import means, proportions
from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.wording import counted

_MOST_LISTED = 50
_SEED = 0  # Neither study's own, so that the comparison does not depend on their order.
_SAYS = {
    "preference": "Share of the votes against the opponents of both studies; a tie is half.",
    "harm": "Share of cases with severe harm.",
    "yes_no": "Share rated “yes”.",
}
_Pairs = dict[str, tuple[float, float]]  # before and after


@dataclass(frozen=True)
class Comparison:
    earlier: str
    later: str
    before: str
    after: str
    simulated: bool
    shared_cases: int
    lead: str
    sections: tuple[Evaluation, ...]
    verdict: str | None = None  # of a round


def compare(earlier: Outcomes, later: Outcomes, before: str = "", after: str = "") -> Comparison:
    """With no system named, it takes the one that only that study has."""
    if not (shared := earlier.labels.keys() & later.labels.keys()):
        raise Refusal("The two studies have no rated case with the same text and images.")
    before, after = _chosen(earlier, later, before), _chosen(later, earlier, after)
    controls = [s for s in later.systems if s in earlier.systems and s not in (before, after)]
    sections = [
        section
        for number, measure in enumerate(later.values, 1)
        if measure in earlier.values
        if (section := _section(number, measure, earlier, later, (before, after), controls))
    ]
    if not sections:
        raise Refusal(
            "The two studies asked no question in the same words of these systems on a shared "
            "case. A preference also needs an opponent of the same name in both."
        )
    lead = (
        f"The studies share {counted(len(shared), 'case')}, of {len(earlier.labels):,} and "
        f"{len(later.labels):,}. A change may come from the panel as well as from the system"
        + (": a system that is in both studies shows how much." if controls else ".")
        + " The comparison is exploratory, and its 95% intervals are not corrected for their "
        "number."
    )
    simulated = earlier.simulated or later.simulated
    return Comparison(
        earlier.title, later.title, before, after, simulated, len(shared), lead, tuple(sections)
    )


def _chosen(study: Outcomes, other: Outcomes, name: str) -> str:
    own = [each for each in study.systems if each not in other.systems] or study.systems
    if name in study.systems or (not name and len(own) == 1):
        return name or own[0]
    raise Refusal(f"Choose one of the systems of “{study.title}”: {', '.join(study.systems)}.")


def _section(
    number: int,
    measure: Measure,
    earlier: Outcomes,
    later: Outcomes,
    systems: tuple[str, str],
    controls: list[str],
) -> Evaluation | None:
    def paired(before: str, after: str) -> _Pairs:
        old, new = earlier.values[measure].get(before, {}), later.values[measure].get(after, {})
        found = defaultdict(list)
        for place in sorted(old.keys() & new.keys(), key=repr):
            if place.opponent not in systems:
                found[place.case].append(pooled_alike(measure, old[place], new[place]))
        return _pooled_pairs(measure, found)

    if not (cases := paired(*systems)):
        return None
    groups = _groups_in_both(earlier, later)
    compared = {" to ".join(dict.fromkeys(systems)): cases}
    compared |= {f"{name}, in both": pairs for name in controls if (pairs := paired(name, name))}
    change = "Change, in percentage points" if measure.is_share else "Change"
    up, down = _words(measure)
    columns = (
        Column("system", "System"),
        *_levels(measure),
        Column("change", change, "points" if measure.is_share else "decimal", plotted=True),
        *(Column("up", up, "count"), Column("down", down, "count"), CASES),
    )
    rows = [(name, *_change(measure, pairs, groups)) for name, pairs in compared.items()]
    note = ""
    if (apart := len({groups[case] for case in cases})) < len(cases):
        note = f"Related cases count as one here, which makes {apart:,} of the {len(cases):,}."
    change_table = FigureTable.of_rows("change", "On the shared cases", columns, rows, note)
    tables = (change_table, *_moved(measure, cases, later))
    return Evaluation(f"measure-{number}", measure.label, _SAYS.get(measure.kind, ""), tables)


def _levels(measure: Measure) -> tuple[Column, Column]:
    shown_as: ShownAs = "percent" if measure.is_share else "decimal"
    return Column("before", "Before", shown_as), Column("after", "After", shown_as)


def _pooled_pairs(measure: Measure, found: dict[str, list[tuple[float, float]]]) -> _Pairs:
    return {
        key: (pooled(measure, [a for a, _ in pairs]), pooled(measure, [b for _, b in pairs]))
        for key, pairs in found.items()
    }


def _groups_in_both(earlier: Outcomes, later: Outcomes) -> dict[str, str]:
    """Cases that either study relates are one unit."""
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(cases := sorted(earlier.groups.keys() & later.groups.keys()))
    for study in (earlier, later):
        first: dict[str, str] = {}
        for case in cases:
            linked.merge(first.setdefault(study.groups[case], case), case)
    return {case: linked[case] for case in cases}


def _words(measure: Measure) -> tuple[str, str]:
    """For a rise and a fall."""
    words = {"high": ("Gained", "Lost"), "low": ("Lost", "Gained")}
    return words.get(measure.favourable or "", ("Higher", "Lower"))


def _change(measure: Measure, cases: _Pairs, groups: dict[str, str]) -> tuple[Estimate | int, ...]:
    """Before, after, the change, how many rose and fell, and of how many."""
    related = grouped((groups[case], pair) for case, pair in cases.items())
    table = np.array(list(_pooled_pairs(measure, related).values()))
    levels = (proportions if measure.is_share else means)(table, np.ones_like(table), _SEED)
    changes = table[:, 1] - table[:, 0]
    change = paired_change(changes, of_shares=measure.is_share).estimate
    up, down = int((changes > NEGLIGIBLE).sum()), int((changes < -NEGLIGIBLE).sum())
    return *levels, change, up, down, len(table)


def _moved(measure: Measure, cases: _Pairs, later: Outcomes) -> Iterator[FigureTable]:
    """The cases that moved, by their ids in the later study. Losses come first."""
    if not (measure.primary or measure.kind == "harm"):
        return
    columns = (Column("case", "Case"), *_levels(measure))
    for word, sign in sorted(zip(_words(measure), (1, -1), strict=True), reverse=True):
        moved = sorted(
            (-sign * (after - before), later.labels[case], float(before), float(after))
            for case, (before, after) in cases.items()
            if sign * (after - before) > NEGLIGIBLE
        )
        if rows := [row[1:] for row in moved]:
            caption, note = f"{word}, case by case", "The largest change first."
            table = FigureTable.of_rows(word.lower(), caption, columns, rows, note)
            yield replace(table, most_shown=_MOST_LISTED)


def comparison_page(found: Comparison) -> Blocks:
    yield Heading(1, f"From {found.before} to {found.after}")
    if found.simulated:
        yield paragraph(
            strong("One of these studies is a simulation, or both are."),
            "A program made its reviews, so nothing here is evidence about any system.",
            tone="error",
        )
    studies = say("Before: {}. After: {}.", quote(found.earlier), quote(found.later))
    yield paragraph(studies, found.lead)
    yield from map(evaluation_section, found.sections)
