"""Takes the text of some cases out of a snapshot, and leaves every figure as it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from adjudication.disputes.rules import wording_key
from adjudication.snapshot.tables import RatingRow, Snapshot, VerdictRow, WorkUpRow
from cases.tables.table import folded

WITHHELD = "[withheld]"
_Row = TypeVar("_Row", RatingRow, VerdictRow)


def without_text_of(snapshot: Snapshot, cases: Collection[str]) -> Snapshot:
    if not cases:
        return snapshot
    items = {row.item for row in snapshot.items if row.case in cases}
    answers = {row.answer for row in snapshot.answers if row.case in cases}
    answers |= {row.answer for row in snapshot.other_answers if row.case in cases}
    every_review = (*snapshot.reviews, *snapshot.unblinded_reviews)
    item_of = {row.review: row.item for row in every_review if row.item in items}
    free_text = _FreeText(snapshot, items, item_of)
    listed = (snapshot.analysis.prices or {}).get("tests", {})
    prices = {folded(name): price for name, price in listed.items()}
    return replace(
        snapshot,
        ratings=tuple(free_text.without(snapshot.ratings)),
        unblinded_ratings=tuple(free_text.without(snapshot.unblinded_ratings)),
        verdicts=tuple(free_text.without(snapshot.verdicts)),
        criteria=tuple(replace(r, text="") if r.case in cases else r for r in snapshot.criteria),
        marks=tuple(
            replace(row, quote="", comment="", text="") if row.review in item_of else row
            for row in snapshot.marks
        ),
        disputes=tuple(replace(r, reason="") if r.item in items else r for r in snapshot.disputes),
        guesses=tuple(
            replace(row, cue=WITHHELD) if row.answer in answers and row.cue.strip() else row
            for row in snapshot.guesses
        ),
        flagged_texts=tuple(
            replace(row, question=WITHHELD, text=WITHHELD) if row.answer in answers else row
            for row in snapshot.flagged_texts
        ),
        work_ups=tuple(
            _unnamed(row, prices) if row.answer in answers and row.names else row
            for row in snapshot.work_ups
        ),
    )


def _unnamed(test: WorkUpRow, prices: dict[str, float]) -> WorkUpRow:
    found = (prices[folded(name)] for name in test.names if folded(name) in prices)
    return replace(test, names=(WITHHELD,), price=next(found, test.price))


class _FreeText:
    """Its rows are dropped, except in a reference standard, whose figures compare the texts.

    There each line becomes a number, the same for the same words within an item.
    """

    def __init__(self, snapshot: Snapshot, items: set[str], item_of: dict[str, str]) -> None:
        self._questions = {row.name for row in snapshot.questions if row.type == "text"}
        self._are_compared = snapshot.study.case_alone
        self._items, self._item_of = items, item_of
        self._numbers: dict[str, dict[frozenset[str], int]] = defaultdict(dict)

    def without(self, rows: Iterable[_Row]) -> Iterator[_Row]:
        for row in rows:
            item = self._item_of.get(row.review, "") if isinstance(row, RatingRow) else row.item
            if row.question not in self._questions or item not in self._items or not row.value:
                yield row
            elif self._are_compared:
                yield replace(row, value=self._numbered(item, str(row.value)))

    def _numbered(self, item: str, text: str) -> str:
        numbers = self._numbers[item]
        lines = filter(None, map(wording_key, text.splitlines()))
        found = [numbers.setdefault(line, len(numbers) + 1) for line in lines]
        return "\n".join(f"[withheld {number}]" for number in found) or "."  # as empty as it was
