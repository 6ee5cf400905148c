"""Which column of a table of ratings holds what, and the ratings as a file gave them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotate.errors import Refusal
from cases.tables.headers import is_unnamed
from cases.tables.problems import listed, printable, quoted
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import Vocabulary, header_named, option_for, spelling_key, words

_WHO = "rater|reviewer|annotator|judge|expert|coder|observer|worker|grader|reader"
_NAMES = Vocabulary(
    {
        "item": ("item itemid", "unit subject id unitid subjectid answerid taskid"),
        "rater": (
            "rater raterid",
            "ratername " + " ".join(f"{who} {who}id {who}name" for who in _WHO.split("|")[1:]),
        ),
        "value": ("value", "rating score label grade"),
        "case": "case caseid",
        "kind": ("kind", "purpose"),
        "question": ("question", "criterion dimension"),
    }
)
_ONE_RATER = re.compile(f"({_WHO})([0-9]+|[a-z])|(r|label|rating|score)[0-9]+")
# These agree with the raters by construction.
_DERIVED = re.compile("final|consensus|majority|mean|average|median|total|gold|truth|adjud|tiebr")
_NUMBERED_QUESTION = re.compile(r"(q|question|item|criterion|pregunta|pergunta)\d+")
# What raters are asked about, as against what they are called.
_QUALITY = re.compile(
    r"\w{4,}(ness|ity|tion|idad|idade|cion|cao)"
    r"|(accura|adequa|bias|clar[ei][td]|clear|coheren|complet|concis|consisten|correct|empath|empat"
    r"|eviden|exactit|factual|fluen|harm|helpful|omis|overall|precis|readab|reasoning|relevan|safe"
    r"|segur|useful)\w*|risk|tone|style|error|errors|grammar|depth"
)


@dataclass(frozen=True)
class RatingColumns:
    """What the user named. The rest is recognised."""

    item: tuple[str, ...] = ()  # together they identify an item
    raters: tuple[str, ...] = ()  # one column for each
    named: dict[str, str] = field(default_factory=dict)  # rater, value, case, kind, question
    sheet: str | None = None
    names_as_spelt: bool = False

    def likeness(self, cells: Sequence[str]) -> int:
        """How much a row looks like the header."""
        numbered = (cell for cell in cells if _ONE_RATER.fullmatch(spelling_key(cell)))
        return _NAMES.likeness(cells, (*self.item, *self.raters, *self.named.values(), *numbered))


@dataclass(frozen=True)
class Layout:
    item: tuple[str, ...]  # none where each row is an item
    raters: tuple[str, ...]  # none where each row is a rating
    roles: dict[str, str]
    unread_question: str | None

    def notes(self) -> Iterator[str]:
        parts = [f"Item: {listed(self.item) or 'each row'}"]
        parts += [f"raters: {listed(self.raters)}"] if self.raters else []
        parts += [f"{role}: {quoted(header)}" for role, header in self.roles.items()]
        yield f"Columns read. {'; '.join(parts)}."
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

    for role in _NAMES.roles:
        if role in roles or (role == "item" and item) or (raters and role in ("rater", "value")):
            continue
        # The case may well be one of the columns that identify an item.
        taken = {*raters, *roles.values(), *(() if role == "case" else item)}
        if header := _NAMES.column_for(role, table, taken):
            roles[role] = header
    own_item = item or tuple(filter(None, [roles.pop("item", None)]))
    item = own_item or tuple(filter(None, [roles.get("case")]))
    if not raters and not roles.keys() & {"rater", "value"}:
        raters = _rater_columns(table, {*item, *roles.values()}, bool(item))
    if not raters and not (item and roles.keys() >= {"rater", "value"}):
        raise Refusal(
            f"{table.source}: the columns {listed(table.headers)} were not all recognised. For one "
            "rating a row, give --item-column, --rater-column and --value-column. For one column "
            "for each rater, give --raters A,B,C."
        )
    unread = None
    if raters and "question" in roles.keys() - columns.named.keys():
        # Where no item has two, this is what the patient asked, not what the raters were asked.
        unread = None if _varies_within(table, roles["question"], item) else roles.pop("question")
    by_row = raters and not roles.keys() & {"question", "kind"}
    return Layout(own_item if by_row else item, raters, roles, unread)


def numbered_raters(headers: Sequence[str]) -> list[str]:
    """Two or more headers such as "Rater 1" or "reviewer_b"."""
    found = [header for header in headers if _ONE_RATER.fullmatch(spelling_key(header))]
    return found if len(found) >= 2 else []


def _rater_columns(table: FileTable, taken: set[str], has_item: bool) -> tuple[str, ...]:
    rest = [header for header in table.headers if header not in taken and not is_unnamed(header)]
    if numbered := numbered_raters(rest):
        return tuple(numbered)
    has_derived = any(_DERIVED.search(spelling_key(header)) for header in rest)
    if not has_item or len(rest) < 2 or has_derived:
        return ()
    # People's names say nothing, but raters use the same values as one another.
    used = [{folded(str(cell)) for cell in table.column(header)} for header in rest]
    if not all(values & used[0] for values in used):
        return ()
    if _are_questions(rest):
        raise Refusal(
            f"{table.source}: the columns {listed(rest)} look like questions, not raters. "
            "Agreement needs two raters of one question: save one rating a row, under item, rater, "
            "question and value. If they are raters, give "
            f"--raters {printable(shlex.quote(','.join(rest)))}"
        )
    return tuple(rest)


def _are_questions(headers: Sequence[str]) -> bool:
    """Not "Accuracy Ana" and "Accuracy Bo", which ask one thing."""
    asked = [_asked(header) for header in headers]
    return len(set(asked)) > 1 and 2 * sum(map(bool, asked)) >= len(headers)


def _asked(header: str) -> str:
    if header.endswith("?") or _NUMBERED_QUESTION.fullmatch(spelling_key(header)):
        return header
    qualities = filter(_QUALITY.fullmatch, words(header))
    return " ".join(word.rstrip("0123456789") for word in qualities)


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
