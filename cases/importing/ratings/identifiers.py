"""Finds the columns that say what was rated, and by whom."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cases.importing.ratings import clues, surveys
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.sample import Sample
from cases.tables.headers import may_number_rows, role_of
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import Vocabulary, header_named, option_for, spelling_key

_SYSTEM = ("system", "model")
_A_SIDE = re.compile(f"({'|'.join(_SYSTEM)})[ab12]")


def holds_systems(header: str) -> bool:
    key = spelling_key(header)
    return key.removesuffix("name") in _SYSTEM or bool(_A_SIDE.fullmatch(key))


@dataclass(frozen=True)
class Wanted:
    """What one command looks for, and its own names for the roles."""

    what: str
    vocabulary: Vocabulary[str]
    item: str = "case"
    value: str = "value"
    question: str = "question"
    questions: tuple[str, ...] = ()  # those that can be asked, where a form says so
    is_ready: Callable[[FileTable], bool] = lambda _: False  # true of a table that needs no plan

    @cached_property
    def question_keys(self) -> set[str]:
        return {*map(spelling_key, self.questions)}

    def asks(self, header: str) -> bool:
        """True of a form's question, also with a side or a criterion after it: "quality A"."""
        plain = re.sub(r"[ _]\(?[abAB]\)?$|\.\d+$", "", header)
        return not self.question_keys.isdisjoint(map(spelling_key, (header, plain)))


def identifiers(
    table: FileTable,
    columns: RatingColumns,
    wanted: Wanted,
    rated: Sequence[str],
    own: Sequence[str],
) -> dict[str, str]:
    """Headers by role. `rated` are those chosen as ratings, and `own` are a survey tool's."""
    sample, vocabulary = Sample(table), wanted.vocabulary
    ids = {r: header_named(table, name, option_for(r)) for r, name in columns.named.items()}
    for number, name in enumerate(columns.item, 1):
        ids["item" + f" {number}" * (number > 1)] = header_named(table, name, "--item-column")
    settled = {
        *columns.each_header,
        *["rater"] * bool(columns.raters),
        *[wanted.value] * bool(rated),
    }

    def lacks(*roles: str) -> bool:
        return {*ids, *settled}.isdisjoint(roles)

    first = table.headers[0]
    is_free = first not in (*ids.values(), *rated) and not vocabulary.best_for(
        "rater", table.headers
    )
    if is_free and lacks("rater") and clues.looks_like(sample.cells(first)) == "rater":
        ids["rater"] = first  # Its header may be that of the row: "Case, 1, 2, 3".
    asked = [header for header in table.headers if spelling_key(header) in wanted.question_keys]
    for role in filter(lacks, vocabulary.roles):
        if header := vocabulary.column_for(role, table, {*ids.values(), *rated, *asked, *own}):
            ids[role] = header

    free = [header for header in table.headers if header not in (*ids.values(), *rated)]
    if wanted.item == "item":
        if systems := [h for h in free if spelling_key(h) in _SYSTEM]:
            ids["system"] = systems[0]
        pair = [header for header in free if _A_SIDE.fullmatch(spelling_key(header))]
        if len(pair) == 2 and not columns.item:
            ids |= {"item 2": pair[0], "item 3": pair[1]}
    if columns.raters or clues.numbered_raters(free):
        return ids
    if own and lacks("rater") and (who := _respondent(sample, free)):
        ids["rater"] = who
    if lacks("item", "case"):
        cases = [h for h in free if role_of(h) == "case" and not may_number_rows(h)]
        cases = cases if wanted.value == "value" else []  # A vote's case is never a guess.
        if item := next(iter(cases), None) or _record(sample, free, own, "rater" in ids):
            ids[wanted.item] = item
    return ids


def _respondent(sample: Sample, free: Sequence[str]) -> str | None:
    filled = filter(sample.is_filled, surveys.respondent_columns(free))
    return next((h for h in filled if {*map(folded, sample.cells(h))} - surveys.NOBODY), None)


def _record(sample: Sample, free: Sequence[str], own: Sequence[str], has_rater: bool) -> str | None:
    """A record or a response is an item, unless it is one rater's reply on all of them."""
    records = [header for header in free if spelling_key(header) in ("recordid", "responseid")]
    if not records or all(cell.startswith("R_") for cell in sample.cells(records[0])):
        return None  # Qualtrics' ids begin so.
    if has_rater:
        return None if sample.are_distinct(records[0]) else records[0]
    return None if clues.looks_like([h for h in free if h not in own]) == "item" else records[0]
