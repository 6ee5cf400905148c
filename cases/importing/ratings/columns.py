"""Which column of a table of ratings holds what, and the ratings as a file gave them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from annotate.errors import Refusal
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.clues import WHO, are_questions, is_derived, numbered_raters
from cases.tables.cells import plain_number
from cases.tables.headers import is_unnamed
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import Vocabulary, check_distinct, header_named, option_for

NAMEABLE = ("item", "rater", "question", "system")  # by a header, a sheet or a file
NAMES: Vocabulary[str] = Vocabulary(
    {
        "item": ("item itemid", "unit subject id unitid subjectid answerid taskid"),
        "rater": (
            "rater raterid",
            "ratername " + " ".join(f"{who} {who}id {who}name" for who in WHO.split("|")[1:]),
        ),
        "value": ("value", "rating score label grade"),
        "case": "case caseid",
        "kind": ("kind", "purpose"),
        "question": ("question", "criterion dimension"),
    }
)


@dataclass(frozen=True)
class RatingColumns:
    """What the user named. The rest is recognised."""

    item: tuple[str, ...] = ()  # together they identify an item
    raters: tuple[str, ...] = ()  # one column for each
    named: dict[str, str] = field(default_factory=dict)  # rater, value, case, kind, question
    sheet: str | None = None
    names_as_spelt: bool = False
    ratings: tuple[str, ...] = ()  # the columns that hold ratings, whatever their headers name
    ignore: tuple[str, ...] = ()
    # The orientation: ("rater",) where a row is an item, ("item",) where a row is a rater,
    # ("question",) where a row is both, or a role for each part of a header.
    each_header: tuple[str, ...] = ()
    each_sheet: str = ""  # one of NAMEABLE, or "part" of one table
    each_file: str = ""
    header_rows: str = ""  # "2", or "2-3"
    respell: tuple[str, ...] = ()  # "Mrata=Marta"
    # Rows by their label or number: those that hold no ratings, and those that only look so.
    skip_rows: tuple[str, ...] = ()
    keep_rows: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Mapping[str, Any], named: Mapping[str, str | None]) -> Self:
        """`given` is keyed as the commands' options are, and the API's and the pages' fields."""
        return cls(
            item=tuple(given.get("item_column", ())),
            raters=tuple(given.get("raters", ())),
            named={role: header for role, header in named.items() if header},
            sheet=given.get("sheet") or None,
            names_as_spelt=given.get("names_as_spelt", False),
            ratings=tuple(given.get("rating_columns", ())),
            ignore=tuple(given.get("ignore", ())),
            each_header=tuple(given.get("each_header", ())),
            each_sheet=given.get("each_sheet") or "",
            each_file=given.get("each_file") or "",
            header_rows=given.get("header_rows") or "",
            respell=tuple(given.get("respell", ())),
            skip_rows=tuple(given.get("skip_rows", ())),
            keep_rows=tuple(given.get("keep_rows", ())),
        )

    @property
    def chosen_headers(self) -> tuple[str, ...]:
        return (*self.item, *self.raters, *self.named.values(), *self.ratings, *self.ignore)

    def with_roles(self, roles: Mapping[str, str]) -> Self:
        """From a role for any header: item, rating, ignore, or a key of `named`."""
        several = {
            role: tuple(header for header in roles if roles[header] == role)
            for role in ("item", "rating", "ignore")
        }
        named: dict[str, str] = {}
        for header, role in roles.items():
            if role not in several and named.setdefault(role, header) != header:
                raise Refusal(
                    f"Only one column can be the {role}: {listed([named[role], header])}."
                )
        item, ratings, ignore = several.values()
        return replace(self, item=item, raters=(), named=named, ratings=ratings, ignore=ignore)

    def check(self) -> None:
        if not {*self.each_header} <= {*NAMEABLE} or len({*self.each_header}) < len(
            self.each_header
        ):
            raise Refusal(f"--each-header takes one or more of {', '.join(NAMEABLE)}, each once.")
        if not {self.each_sheet, self.each_file} <= {*NAMEABLE, "part", ""}:
            raise Refusal(f"A sheet or a file is one of {', '.join(NAMEABLE)} or part.")
        if self.raters and (self.ratings or self.each_header):
            raise Refusal("Give either --raters, or --rating-columns and --each-header.")


@dataclass(frozen=True)
class Layout:
    item: tuple[str, ...]  # none where each row is an item
    raters: tuple[str, ...]  # none where each row is a rating
    roles: dict[str, str]
    unread_question: str | None

    def notes(self) -> Iterator[str]:
        if self.unread_question:
            yield (
                f"The ratings are pooled over {quoted(self.unread_question)}. To measure each of "
                "its values apart, name it with --question-column."
            )


def find_layout(table: FileTable, columns: RatingColumns) -> Layout:
    item = tuple(header_named(table, name, "--item-column") for name in columns.item)
    raters = tuple(dict.fromkeys(header_named(table, name, "--raters") for name in columns.raters))
    roles = {
        role: header_named(table, name, option_for(role)) for role, name in columns.named.items()
    }
    if raters and roles.keys() & {"rater", "value"}:
        raise Refusal("Give either --raters, or --rater-column and --value-column.")
    rated = [*raters, *(roles[role] for role in ("rater", "value") if role in roles)]
    others = [*item, *(roles[role] for role in ("case", "kind", "question") if role in roles)]
    if twice := [header for header in rated if [*rated, *others].count(header) > 1]:
        raise Refusal(f"{table.source}: the options give {quoted(twice[0])} two meanings.")

    for role in NAMES.roles:
        if role in roles or (role == "item" and item) or (raters and role in ("rater", "value")):
            continue
        # The case may well be one of the columns that identify an item.
        taken = {*raters, *roles.values(), *(() if role == "case" else item)}
        if header := NAMES.column_for(role, table, taken):
            roles[role] = header
    own_item = item or tuple(filter(None, [roles.pop("item", None)]))
    item = own_item or tuple(filter(None, [roles.get("case")]))
    if not raters and not roles.keys() & {"rater", "value"}:
        rest = [header for header in table.headers if header not in (*item, *roles.values())]
        raters = tuple(numbered_raters(rest))
        check_distinct(table, raters)
    if not raters and not (item and roles.keys() >= {"rater", "value"}):
        raise Refusal(
            f"{table.source}: the columns {listed(table.headers)} were not all recognised. For one "
            "rating a row, give --item-column, --rater-column and --value-column. For one column "
            "for each rater, give --raters."
        )
    unread = None
    if raters and "question" in roles.keys() - columns.named.keys():
        # Where no item has two, this is what the patient asked, not what the raters were asked.
        unread = None if _varies_within(table, roles["question"], item) else roles.pop("question")
    by_row = raters and not roles.keys() & {"question", "kind"}
    return Layout(own_item if by_row else item, raters, roles, unread)


def rater_columns(table: FileTable, headers: Sequence[str]) -> list[str]:
    """Those of the headers that are raters' names, in a table whose rows are items."""
    rest = [header for header in headers if not is_unnamed(header)]
    if len(rest) < 2 or any(map(is_derived, rest)):
        return []
    # People's names say nothing, but raters use the same values as one another.
    used = [{folded(plain_number(c)) for c in {*map(str, table.column(header))}} for header in rest]
    if not all(values & used[0] for values in used):
        return []
    if are_questions(rest):
        raise Ask(
            f"{table.source}: the columns {listed(rest)} look like questions, not raters. "
            "Agreement needs two raters of one question: add a column for the rater, or give a "
            "file for each.",
            Offer("If they are raters", {"raters": tuple(rest)}),
        )
    return rest


def _varies_within(table: FileTable, header: str, item: tuple[str, ...]) -> bool:
    rows = {tuple(str(row.cells.get(h)) for h in (header, *item)) for row in table.rows}
    return bool(item) and len({row[1:] for row in rows}) < len(rows)


class Rating(NamedTuple):
    place: str
    case: str
    item: tuple[str, ...]
    rater: str
    kind: str
    value: str  # as typed; empty for a blank


@dataclass(frozen=True)
class RatedQuestion:
    name: str
    source: str
    ratings: list[Rating]
    has_cases: bool  # If not, each item is its own.
    type: str = ""  # only in a study's export: its `question_type`, or "margin"
