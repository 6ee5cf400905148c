import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from annotate.errors import Refusal
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import (
    NAMES,
    Layout,
    RatedQuestion,
    Rating,
    RatingColumns,
    find_layout,
)
from cases.importing.ratings.exported import NOTE, exported_questions, exported_roles, is_export
from cases.importing.ratings.identifiers import Wanted, holds_systems
from cases.importing.ratings.misspellings import check_spellings
from cases.importing.ratings.reading import Reading, TableReading, table_reading
from cases.importing.ratings.shapes import Paths, shaped
from cases.tables.cells import as_text, is_placeholder, whole_numbers
from cases.tables.problems import Problems, quoted
from cases.tables.table import Cell, FileTable, Row, folded, tidy_name

KINDS = ("first", "repeat", "adjudication", "training")
_MOST_TRIED = 20
RATINGS = Wanted("ratings", NAMES, item="item")


@dataclass(frozen=True)
class RatingFile:
    questions: list[RatedQuestion]
    reading: Reading


def read_ratings(paths: Paths, chosen: RatingColumns) -> RatingFile:
    found = shaped(paths, chosen, replace(RATINGS, is_ready=lambda t: is_export(t, chosen)))
    tables, columns = found.tables, found.columns
    if export := next((table for table in tables if is_export(table, columns)), None):
        exported = exported_questions(export, columns)
        read = table_reading(export, exported_roles(export, columns))
        return RatingFile(exported, Reading((read,), _counts(exported), (*found.notes, NOTE)))
    questions, readings, notes = [], [], [*found.notes]
    for table in tables:
        sheet = table.name if len(tables) > 1 else chosen.sheet
        layout = find_layout(table, columns)
        notes += layout.notes()
        readings.append(_reading(table, layout, len(tables) > 1))
        by_question = _by_question(table, layout)
        if not (layout.raters or columns.names_as_spelt):
            _check_names(table.source, layout, by_question, columns.respell)
        for name, ratings in by_question.items():
            whole = ": ".join(filter(None, [sheet if len(tables) > 1 or not name else "", name]))
            whole = whole or ("rating" if found.sources else layout.roles.get("value", "rating"))
            questions.append(RatedQuestion(whole, table.source, ratings, "case" in layout.roles))
    reading = found.reading(readings, _counts(questions))
    return RatingFile(questions, replace(reading, notes=tuple(dict.fromkeys(notes))))


def _check_names(
    source: str, layout: Layout, by_question: dict[str, list[Rating]], respell: tuple[str, ...]
) -> None:
    """A slip in a rater's name makes one more rater, and in a system's one more item."""
    raters = ((r.rater, (name, r.item)) for name, own in by_question.items() for r in own)
    check_spellings(source, "rater", raters, respell)
    for at, header in enumerate(layout.item):
        if holds_systems(header):
            systems = (
                (r.item[at], (name, r.rater, *r.item[:at], *r.item[at + 1 :]))
                for name, own in by_question.items()
                for r in own
            )
            check_spellings(source, "system", systems, respell)


def _reading(table: FileTable, layout: Layout, by_sheet: bool) -> TableReading:
    roles = {header: role.replace("value", "rating") for role, header in layout.roles.items()}
    roles = dict.fromkeys(layout.item, "item") | roles | dict.fromkeys(layout.raters, "rating")
    otherwise = (
        {} if "item" in roles.values() else {"item": "each case" if layout.item else "each row"}
    )
    otherwise |= {"question": "the sheet’s name"} if by_sheet else {}
    return table_reading(table, roles, "rater" if layout.raters else "", **otherwise)


def _counts(questions: list[RatedQuestion]) -> dict[str, int]:
    given = [rating for question in questions for rating in question.ratings if rating.value]
    return {
        "item": len({rating.item for rating in given}),
        "rater": len({rating.rater for rating in given}),
        "question": len(questions),
        "rating": len(given),
    }


class Names:
    """One spelling for names that differ only as typing and spreadsheets make them differ."""

    def __init__(self, table: FileTable, header: str, any_case: bool) -> None:
        self._header, self._any_case = header, any_case
        self._whole = whole_numbers(table.column(header))
        self._what = f"cell {quoted(header)}"
        self._first: dict[str, str] = {}
        self._known: dict[str, str] = {}  # by the cell, since most recur in many rows

    def of(self, row: Row) -> str:
        if type(cell := row.cells.get(self._header, "")) is not str:
            return self._spelt(cell)
        return self._known.get(cell) or self._known.setdefault(cell, self._spelt(cell))

    def _spelt(self, cell: Cell) -> str:
        text = tidy_name(as_text(cell, self._what))
        if not text:
            raise Refusal(f"the cell under {quoted(self._header)} is empty. Fill it in.")
        text = self._whole.get(text, text)
        if text.isdecimal():  # in digits of either width
            return self._first.setdefault(unicodedata.normalize("NFKC", text), text)
        return self._first.setdefault(folded(text), text) if self._any_case else text


def _by_question(table: FileTable, layout: Layout) -> dict[str, list[Rating]]:
    problems = Problems(table.source)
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
                "name an item, give them all with --item-column.",
            )
        elif earlier is not rating:
            problems.add(
                rating.place,
                f"{quoted(rating.rater)} has already rated this item on {earlier.place}. Remove "
                'one, mark it "repeat" in a kind column, or, if it takes several columns to name '
                "an item, give them all with --item-column.",
            )
    try:
        problems.refuse_if_any()
    except Refusal as refusal:
        if offers := _wider_items(table, layout):
            # One example is enough, since an offer settles them all.
            raise Ask("\n".join(str(refusal).split("\n")[:2]), *offers) from refusal
        raise
    if not questions:
        raise Refusal(f"{table.source}: there are no ratings.")
    return questions


def _wider_items(table: FileTable, layout: Layout) -> list[Offer]:
    """Where a rater has an item twice: the columns that would tell the two apart."""
    used = (*layout.item, *(h for role, h in layout.roles.items() if role not in ("value", "case")))

    def kinds(*headers: str) -> int:
        return len({tuple(str(row.cells.get(h)) for h in headers) for row in table.rows})

    if not layout.item or kinds(*used) == len(table.rows):
        return []
    rated = (*layout.raters, layout.roles.get("value"))
    free = [header for header in table.headers if header not in (*used, *rated)][:_MOST_TRIED]
    # A column that differs in every row would leave no item with two raters.
    telling = (h for h in free if kinds(*used, h) == len(table.rows) > kinds(h))
    if not layout.raters:  # as would the seconds that each rating took
        telling = (h for h in telling if 4 * kinds(*layout.item, h) <= 3 * len(table.rows))
    return [
        offer
        for h in telling
        for offer in (
            Offer(f"If {quoted(h)} is part of the item", {"item": (*layout.item, h)}),
            Offer(f"If {quoted(h)} is the question", {"question_column": h}),
        )[: 1 + ("question" not in layout.roles)]
    ]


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
            for what, name in (("item", item[0]), ("rater", named.get("rater", ""))):
                # NA may be somebody's initials, and one of several columns may be left open.
                if is_placeholder(name) and (name != "NA" if what == "rater" else not item[1:]):
                    raise Refusal(f"the {what} is {quoted(name)}, which names none. Fill it in.")
        except Refusal as refusal:
            problems.add(row.place, str(refusal))
            continue
        case = named.get("case", "\n".join(item))
        for header, value in zip(headers, values, strict=True):
            rating = Rating(row.place, case, item, named.get("rater", header), kind, value)
            yield named.get("question", ""), rating
