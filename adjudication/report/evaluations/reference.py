"""The reference standard that a study wrote, or the ones that it used."""

from collections import Counter, defaultdict

import numpy as np

from adjudication.disputes.rules import wording_key
from adjudication.report.evaluations.figures import CASES, Cell, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.reference_set import (
    Opinion,
    ReferenceCase,
    ReferenceSet,
    reference_set,
)
from adjudication.stats.means import shares
from annotate.wording import counted
from cases.tables.vocabulary import spelling_key

_MOST_SHOWN = 200
_SETTLED_BY = {
    "agreement": "Agreement",
    "adjudication": "Third expert",
    "single": "One reviewer alone",
    "unanswerable": "Declared unanswerable",
    "unsettled": "Not settled",
}
_CASE = Column("case", "Case")


def describe(rated: Rated) -> Evaluation | None:
    if not rated.snapshot.study.case_alone:
        return _used(rated)
    found = reference_set(rated.snapshot, rated.units)
    lead = (
        f"Version {found.version} has acceptable answers for {len(found.answered):,} of "
        f"{counted(len(found.entries), 'case')}."
    )
    if found.edition:
        lead += f" Codes are of {found.edition}. They are an aid, and decided nothing."
    tables = _agreement(found, rated.seed), _answers(found), _opinions(found)
    return Evaluation("reference", "Reference standard", lead, tables)


def _agreement(found: ReferenceSet, seed: int) -> FigureTable:
    by_group = defaultdict(list)
    for entry in found.entries:
        firsts = [opinion for opinion in entry.opinions if not opinion.is_third]
        if len(firsts) > 1:
            by_group[entry.group].append(_alike(entry, firsts))
    labels = ("Gave the same words", "All gave an answer that is in the final set")
    events, totals = np.zeros((2, len(by_group), len(labels)))
    for row, group in enumerate(sorted(by_group)):
        events[row], totals[row] = np.sum(by_group[group], axis=0)
    rows: list[dict[str, Cell]] = [
        {"measure": label, "cases": share.total, "share": share}
        for label, share in zip(labels, shares(events, totals, seed), strict=True)
    ]
    columns = Column("measure", "First reviewers"), CASES, Column("share", "Share", "percent")
    note = "Texts are compared by their words, so a synonym counts as a difference."
    return FigureTable("agreement", "Agreement on the answer", columns, rows, note)


def _alike(
    entry: ReferenceCase, firsts: list[Opinion]
) -> tuple[tuple[bool, bool], tuple[bool, bool]]:
    """Whether each measure holds of this case, and whether the case counts for it."""
    given = {wording_key(opinion.answer) for opinion in firsts}
    accepted = {wording_key(text) for text in (entry.answer, *entry.alternatives)}
    return (len(given) == 1, given <= accepted), (True, bool(entry.answer))


def _answers(found: ReferenceSet) -> FigureTable:
    columns = (
        *(_CASE, Column("answer", "Answer"), Column("alternatives", "Also acceptable")),
        *(Column("codes", "Codes"), Column("settled_by", "Settled by")),
    )
    rows: list[dict[str, Cell]] = [
        {
            "case": entry.case,
            "answer": entry.answer,
            "alternatives": "; ".join(entry.alternatives),
            "codes": "; ".join(entry.codes),
            "settled_by": _SETTLED_BY[entry.settled_by],
        }
        for entry in found.entries
    ]
    note = "A code stands here if its reviewer’s own answer is acceptable."
    return FigureTable("answers", "Acceptable answers", columns, rows, note, _MOST_SHOWN)


def _opinions(found: ReferenceSet) -> FigureTable:
    columns = (
        *(_CASE, Column("reviewer", "Reviewer"), Column("answer", "Answer")),
        *(Column("alternatives", "Also acceptable"), Column("notes", "Evidence")),
    )
    rows: list[dict[str, Cell]] = [
        {
            "case": entry.case,
            "reviewer": opinion.reviewer + " (third)" * opinion.is_third,
            "answer": opinion.answer,
            "alternatives": "; ".join(opinion.alternatives),
            "notes": " ".join(opinion.notes),
        }
        for entry in found.entries
        if entry.settled_by not in ("agreement", "single")
        for opinion in entry.opinions
    ]
    note = "Each was written before its reviewer saw another. The ratings file has every review."
    return FigureTable(
        "differences", "Where the reviews differed", columns, rows, note, _MOST_SHOWN
    )


def _used(rated: Rated) -> Evaluation | None:
    field = spelling_key("standard_version")
    cases = set(rated.case_of.values())
    versions = Counter(rated.fields_of.get(case, {}).get(field, "") for case in cases)
    if not any(versions):
        return None
    rows: list[dict[str, Cell]] = [
        {"version": version or "Not stated", "cases": count}
        for version, count in sorted(versions.items())
    ]
    table = FigureTable("versions", "Versions", (Column("version", "Version"), CASES), rows)
    lead = "The cases’ file names these as the source of their reference answers."
    return Evaluation("reference", "Reference standard", lead, (table,))
