"""The reference standard that a study wrote, or the ones that it used."""

from collections.abc import Iterator
from dataclasses import replace

from adjudication.disputes.rules import wording_key
from adjudication.document.counts import Traced, traced
from adjudication.report.evaluations.figures import CASES, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.reference_set import ReferenceCase, ReferenceSet, reference_set
from adjudication.stats.means import shares, summed_by_case
from annotate.grouping import grouped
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
_CASE, _ANSWER = Column("case", "Case"), Column("answer", "Answer")
_ALSO = Column("alternatives", "Also acceptable")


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
    long = (replace(each, most_shown=_MOST_SHOWN) for each in (_answers(found), _opinions(found)))
    tables = _agreement(found, rated.seed), *long
    return Evaluation("reference", "Reference standard", lead, tables)


def _agreement(found: ReferenceSet, seed: int) -> FigureTable:
    labels = ("Gave the same words", "All gave an answer that is in the final set")
    counts = [count for entry in found.entries for count in _alike(entry)]
    alike = shares(*summed_by_case((group for group, *_ in counts), len(labels), counts), seed)
    own = grouped((at, (e.case, a, b)) for e in found.entries for _, at, a, b in _alike(e))
    rows = []
    for at, (label, share) in enumerate(zip(labels, alike, strict=True)):
        holding = [case for case, holds, _ in own[at] if holds]
        share = traced(share, count=holding, total=[case for case, _, counts in own[at] if counts])
        rows.append((label, share.total, share))
    columns = Column("measure", "First reviewers"), CASES, Column("share", "Share", "percent")
    note = "Texts are compared by their words, so a synonym counts as a difference."
    return FigureTable.of_rows("agreement", "Agreement on the answer", columns, rows, note)


def _alike(entry: ReferenceCase) -> Iterator[tuple[str, int, bool, bool]]:
    """For each measure: whether it holds of this case, and whether the case counts for it."""
    given = [wording_key(opinion.answer) for opinion in entry.opinions if not opinion.is_third]
    accepted = {wording_key(text) for text in (entry.answer, *entry.alternatives)}
    if len(given) > 1:
        yield entry.group, 0, len(set(given)) == 1, True
        yield entry.group, 1, accepted.issuperset(given), bool(entry.answer)


def _answers(found: ReferenceSet) -> FigureTable:
    entries = found.entries
    cells = {
        _CASE: [entry.case for entry in entries],
        _ANSWER: [entry.answer for entry in entries],
        _ALSO: ["; ".join(entry.alternatives) for entry in entries],
        Column("codes", "Codes"): ["; ".join(entry.codes) for entry in entries],
        Column("settled_by", "Settled by"): [_SETTLED_BY[entry.settled_by] for entry in entries],
    }
    note = "A code stands here if its reviewer’s own answer is acceptable."
    return FigureTable.of_columns("answers", "Acceptable answers", cells, note)


def _opinions(found: ReferenceSet) -> FigureTable:
    differing = [e for e in found.entries if e.settled_by not in ("agreement", "single")]
    given = [opinion for entry in differing for opinion in entry.opinions]
    cells = {
        _CASE: [entry.case for entry in differing for _ in entry.opinions],
        Column("reviewer", "Reviewer"): [o.reviewer + " (third)" * o.is_third for o in given],
        _ANSWER: [opinion.answer for opinion in given],
        _ALSO: ["; ".join(opinion.alternatives) for opinion in given],
        Column("notes", "Evidence"): [" ".join(opinion.notes) for opinion in given],
    }
    note = "Each was written before its reviewer saw another. The ratings file has every review."
    return FigureTable.of_columns("differences", "Where the reviews differed", cells, note)


def _used(rated: Rated) -> Evaluation | None:
    field = spelling_key("standard_version")
    cases = set(rated.case_of.values())
    versions = grouped((rated.fields_of.get(case, {}).get(field, ""), case) for case in cases)
    if not any(versions):
        return None
    rows = [(version or "Not stated", Traced.of(versions[version])) for version in sorted(versions)]
    table = FigureTable.of_rows("versions", "Versions", (Column("version", "Version"), CASES), rows)
    lead = "The cases’ file names these as the source of their reference answers."
    return Evaluation("reference", "Reference standard", lead, (table,))
