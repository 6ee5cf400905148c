import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.ratings.columns import (
    Layout,
    RatedQuestion,
    Rating,
    RatingColumns,
    find_layout,
)
from cases.importing.ratings.exported import NOTE, exported_questions, is_export
from cases.importing.ratings.misspellings import check_spellings
from cases.tables.cells import as_text, is_placeholder, is_summary, whole_numbers
from cases.tables.problems import Problems, quoted
from cases.tables.readers import read_tables
from cases.tables.table import FileTable, Row, Sought, folded, tidy_name

KINDS = ("first", "repeat", "adjudication", "training")
_SUMMARY_ROWS = 6


@dataclass(frozen=True)
class RatingFile:
    questions: list[RatedQuestion]
    notes: list[str]


def read_ratings(path: Path, columns: RatingColumns) -> RatingFile:
    notes: list[str] = []
    questions = []
    tables = read_tables(path, Sought("ratings", columns.likeness, "", columns.sheet), [])
    if export := next((table for table in tables if is_export(table, columns)), None):
        return RatingFile(exported_questions(export, columns), [*export.notes, NOTE])
    for table in tables:
        sheet = table.name if len(tables) > 1 else columns.sheet
        layout = find_layout(table, columns)
        notes += [*table.notes, *layout.notes()]
        by_question = _by_question(table, layout)
        if not (layout.raters or columns.names_as_spelt):
            uses = ((r.rater, (name, r.item)) for name, own in by_question.items() for r in own)
            check_spellings(table.source, "rater", uses)
        for name, ratings in by_question.items():
            whole = ": ".join(filter(None, [sheet if len(tables) > 1 or not name else "", name]))
            whole = whole or layout.roles.get("value", "rating")
            questions.append(RatedQuestion(whole, table.source, ratings, "case" in layout.roles))
    return RatingFile(questions, list(dict.fromkeys(notes)))


class Names:
    """One spelling for names that differ only as typing and spreadsheets make them differ."""

    def __init__(self, table: FileTable, header: str, any_case: bool) -> None:
        self._header, self._any_case = header, any_case
        self._whole = whole_numbers(table.column(header))
        self._first: dict[str, str] = {}

    def of(self, row: Row) -> str:
        text = tidy_name(as_text(row.cells.get(self._header, ""), f"cell {quoted(self._header)}"))
        if not text:
            raise Refusal(f"the cell under {quoted(self._header)} is empty. Fill it in.")
        text = self._whole.get(text, text)
        if text.isdecimal():  # in digits of either width
            return self._first.setdefault(unicodedata.normalize("NFKC", text), text)
        return self._first.setdefault(text.casefold(), text) if self._any_case else text


def _by_question(table: FileTable, layout: Layout) -> dict[str, list[Rating]]:
    problems = Problems(table.source)
    _check_for_summaries(table, layout, problems)
    questions: dict[str, list[Rating]] = {}
    cases: dict[tuple[str, tuple[str, ...]], Rating] = {}
    seen: dict[tuple[object, ...], Rating] = {}
    for question, rating in _ratings(table, layout, problems):
        questions.setdefault(question, []).append(rating)
        if not rating.value or rating.kind not in ("first", "repeat"):
            continue
        earlier = seen.setdefault((question, rating.item, rating.rater, rating.kind), rating)
        if (home := cases.setdefault((question, rating.item), rating)).case != rating.case:
            problems.add(
                rating.place,
                f"this item is in another case on {home.place}. If it takes several columns to "
                "name an item, give them all: --item-column A,B.",
            )
        elif earlier is not rating:
            problems.add(
                rating.place,
                f"{quoted(rating.rater)} has already rated this item on {earlier.place}. Remove "
                'one, mark it "repeat" in a kind column, or, if it takes several columns to name '
                "an item, give them all: --item-column A,B.",
            )
    problems.refuse_if_any()
    if not questions:
        raise Refusal(f"{table.source}: there are no ratings.")
    return questions


def _check_for_summaries(table: FileTable, layout: Layout, problems: Problems) -> None:
    """A row of totals under the raters' columns would pass for one more item."""
    for row in table.rows[-_SUMMARY_ROWS:] if layout.raters else ():
        for header, cell in row.cells.items():
            is_label = is_summary(str(cell)) and header not in layout.raters
            if is_label and table.column(header).count(cell) == 1:
                problems.add(
                    row.place, f"{quoted(str(cell))} looks like a summary. Remove the row."
                )


def _ratings(table: FileTable, layout: Layout, problems: Problems) -> Iterator[tuple[str, Rating]]:
    items = [Names(table, header, any_case=False) for header in layout.item]
    roles = {
        role: Names(table, header, any_case=role != "case")
        for role, header in layout.roles.items()
        if role != "value"
    }
    headers = layout.raters or (layout.roles["value"],)
    for row in table.rows:
        try:
            values = [tidy_name(as_text(row.cells.get(h, ""), "rating")) for h in headers]
            if not any(values) and not all(header in row.cells for header in layout.item):
                continue
            if not any(values) and not all(layout.roles[role] in row.cells for role in roles):
                continue  # a heading or a footnote
            item = tuple(names.of(row) for names in items) or (row.place,)
            named = {role: names.of(row) for role, names in roles.items()}
            kind = folded(named.get("kind", "first"))
            if kind not in KINDS:
                raise Refusal(f"the kind {quoted(kind)} is not one of {', '.join(KINDS)}.")
            if is_placeholder(named.get("case", "")):
                raise Refusal("the case is missing. Fill it in.")
        except Refusal as refusal:
            problems.add(row.place, str(refusal))
            continue
        case = named.get("case", "\n".join(item))
        for header, value in zip(headers, values, strict=True):
            rating = Rating(row.place, case, item, named.get("rater", header), kind, value)
            yield named.get("question", ""), rating
