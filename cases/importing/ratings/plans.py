"""Works out, for one table, which columns hold ratings and what their headers name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import NoReturn

from annotate.errors import Refusal
from cases.importing.ratings import clues, compound, surveys
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import RatingColumns, rater_columns
from cases.importing.ratings.packed import is_packed
from cases.tables.headers import is_unnamed
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import (
    Vocabulary,
    check_distinct,
    header_named,
    option_for,
    spelling_key,
)

_SAMPLE = 200  # rows that show what a column holds
_PROSE = 80  # characters
_A_SIDE = re.compile("(system|model)[ab12]")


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


@dataclass
class Plan:
    table: FileTable
    ids: dict[str, str]  # headers by role. Further columns of the item are "item 2" and so on.
    rated: dict[str, tuple[str, ...]]  # what each header of ratings says
    each_header: tuple[str, ...] = ()
    each_row: str = ""  # the role that only a row's place gives
    named: dict[str, tuple[str, str]] = field(default_factory=dict)  # by role: "file", its name
    is_plain: bool = False  # A command reads it as it is.


class Planner:
    def __init__(self, table: FileTable, columns: RatingColumns, wanted: Wanted) -> None:
        self.table, self._columns, self._wanted = table, columns, wanted
        self._sample = table.rows[:: len(table.rows) // _SAMPLE + 1]
        chosen = [("--raters", columns.raters), ("--rating-columns", columns.ratings)]
        self._chosen = [header_named(table, n, option) for option, names in chosen for n in names]
        self._own = surveys.own_columns(table)
        self.ids = self._identifiers()
        self._value = self.ids.pop(wanted.value, None)
        taken = {*self.ids.values(), *self._own, *surveys.respondent_columns(table.headers)}
        self._rest = [h for h in table.headers if h not in taken and h != self._value]
        self.candidates = self._chosen or [h for h in self._rest if self._may_be_rated(h)]

    @property
    def has_item(self) -> bool:
        return bool(self.ids.keys() & {"item", "case"})

    @property
    def has_value(self) -> bool:
        return bool(self._value)

    @property
    def has_raters(self) -> bool:
        """Without the help of its file's or sheet's name."""
        if "rater" in self.ids or self._columns.raters or "rater" in self._columns.each_header:
            return True
        if self._value or self._columns.each_header:
            return False
        parts = zip(*compound.crossed(self.candidates).values(), strict=True)
        return any(clues.looks_like(each) == "rater" for each in (self.candidates, *parts))

    def plan(self, given: Sequence[str]) -> Plan | None:
        """`given` are the roles that its file or sheet names. None if it cannot be told."""
        columns, ids = self._columns, self.ids
        has_rater = "rater" in ids or "rater" in given
        if columns.each_header:
            return self._as_told(given)
        if columns.raters:
            return self._by("rater", self.candidates, plain=True)
        if self._value and not self._chosen:
            return self._with_value(given)
        if not has_rater and (numbered := clues.numbered_raters(self._chosen or self._rest)):
            return self._by("rater", self._chosen or numbered, plain=not self._chosen)
        if not self.has_item and "item" not in given:
            return self._without_items(has_rater)
        if has_rater:
            return self._of_questions()
        if parts := compound.crossed(self.candidates):
            return self._of_parts(parts, ["rater"])
        if self._chosen:
            return self._by("rater", self._chosen)
        if self._own and clues.are_questions(self.candidates):
            return self._of_unnamed_raters()
        raters = rater_columns(self.table, [h for h in self._rest if not clues.is_remark(h)])
        if not raters and self.candidates[1:]:
            raise Ask(
                f"{self.table.source}: it is not clear which of {listed(self._rest)} are raters. "
                "If each row is one rating, give --rater-column and --value-column. Otherwise "
                "give --raters.",
                *self._as_raters(),
            )
        return self._by("rater", raters) if raters else None

    def _as_raters(self) -> list[Offer]:
        used = {header: {*map(folded, self._cells(header))} for header in self.candidates}
        alike = (tuple(h for h in used if used[h] & own) for own in used.values())
        most = max(alike, key=len)
        return [Offer(f"If they are {listed(most)}", {"raters": most})] * (len(most) > 1)

    def _identifiers(self) -> dict[str, str]:
        table, columns, vocabulary = self.table, self._columns, self._wanted.vocabulary
        ids = {r: header_named(table, name, option_for(r)) for r, name in columns.named.items()}
        for number, name in enumerate(columns.item, 1):
            ids["item" + f" {number}" * (number > 1)] = header_named(table, name, "--item-column")
        asked = [h for h in table.headers if spelling_key(h) in self._wanted.question_keys]
        from_headers = {*columns.each_header, *["rater"] * bool(columns.raters)}
        for role in vocabulary.roles:
            is_settled = role in from_headers or (role == self._wanted.value and self._chosen)
            taken = {*ids.values(), *self._chosen, *asked, *self._own}
            is_sought = role not in ids and not is_settled
            if is_sought and (header := vocabulary.column_for(role, table, taken)):
                ids[role] = header
        free = [h for h in table.headers if h not in (*ids.values(), *self._chosen)]
        systems = [h for h in free if spelling_key(h) in ("system", "model")]
        if systems and self._wanted.item == "item":
            ids.setdefault("system", systems[0])
        pair = [header for header in free if _A_SIDE.fullmatch(spelling_key(header))]
        if len(pair) == 2 and self._wanted.item == "item" and not columns.item:
            ids |= {"item 2": pair[0], "item 3": pair[1]}
        if "rater" not in (*ids, *from_headers) and (who := self._who(free)):
            ids["rater"] = who[0]
        if not {*ids, *from_headers} & {"item", "case"} and (records := self._record(free, ids)):
            ids[self._wanted.item] = records[0]
        return ids

    def _who(self, free: list[str]) -> list[str]:
        first = self.table.headers[0]
        is_side = first in free and len(self.table.rows) <= _SAMPLE
        if is_side and clues.looks_like(self._cells(first)) == "rater":
            return [first]
        if clues.numbered_raters(free) or not self._own:
            return []
        filled = (h for h in surveys.respondent_columns(free) if self._is_filled(h))
        return [h for h in filled if {*map(folded, self._cells(h))} != {"anonymous"}]

    def _record(self, free: list[str], ids: dict[str, str]) -> list[str]:
        """REDCap's record is an item, unless it is one rater's response on all of them."""
        records = [header for header in free if spelling_key(header) == "recordid"]
        if records and "rater" in ids:
            return [] if self._is_distinct(records[0]) else records
        return (
            [] if clues.looks_like([h for h in free if h not in self._own]) == "item" else records
        )

    def _cells(self, header: str) -> list[str]:
        return [str(row.cells[header]) for row in self._sample if header in row.cells]

    def _is_filled(self, header: str) -> bool:
        return len(self._cells(header)) == len(self._sample)

    def _is_distinct(self, *headers: str) -> bool:
        keys = [tuple(str(row.cells.get(h, "")) for h in headers) for row in self.table.rows]
        filled = [key for key in keys if any(key)]
        return len({*filled}) == len(filled)

    def _may_be_rated(self, header: str) -> bool:
        if self._wanted.asks(header):
            return True
        cells = self._cells(header) or [*map(str, self.table.column(header))]
        if is_unnamed(header) or not cells or clues.is_remark(header) or clues.sums_up(header):
            return False
        if any(map(is_packed, cells)):
            return True
        return median(map(len, cells)) <= _PROSE and not clues.is_background(header)

    def _by(self, role: str, headers: Sequence[str], plain: bool = False) -> Plan:
        return self._made({header: (header,) for header in headers}, (role,), plain)

    def _made(self, rated: compound.Parts, roles: tuple[str, ...], plain: bool = False) -> Plan:
        ids = {role: header for role, header in self.ids.items() if header not in rated}
        question = self._wanted.question
        if question in ids and question not in self._columns.named:
            own = [h for role, h in ids.items() if role != question]
            varies = len({*self._cells(ids[question])}) > 1
            if "question" in roles or (varies and own and self._is_distinct(*own)):
                del ids[question]  # It is what the patient asked.
        packed = any(is_packed(cell) for header in rated for cell in self._cells(header))
        check_distinct(self.table, rated)
        plan = Plan(
            self.table, ids, rated, roles, is_plain=plain and not packed and self._is_usual()
        )
        if not self.has_item and "item" not in roles and "rater" in roles:
            plan.each_row = "item" if self._wanted.item == "item" else ""
        return plan

    def _is_usual(self) -> bool:
        """True if a command finds the item and the rater by itself."""
        chosen, vocabulary = map(folded, self._columns.chosen_headers), self._wanted.vocabulary
        usual = {*chosen, *(folded(h) for h in self.ids.values() if vocabulary.role_of(h))}
        odd = {role for role, header in self.ids.items() if folded(header) not in usual}
        if odd & {"rater", "item", "case"}:
            return False
        if not odd or not self.has_item or self._columns.item:
            return True
        if self._wanted.item == "item" and "rater" not in self.ids and "item" not in self.ids:
            return True  # Each row is an item.
        return self._is_distinct(*(h for role, h in self.ids.items() if role not in odd))

    def _with_value(self, given: Sequence[str]) -> Plan | None:
        assert self._value
        named = self._columns.named
        others = [] if self._wanted.value in named else self.candidates
        known = [*filter(self._wanted.asks, others)]
        if not self.has_item and "item" not in given:
            if self._own and len(others) > 1:  # The score of a quiz in Google Forms
                return self._without_items("rater" in self.ids)
            if "rater" in given and self._wanted.item == "item":
                self._ask_for_items()
        if not self._wanted.questions and "rater" in given:
            known = [header for header in others if clues.asked(header)]
        if known and "rater" in given:
            return self._by("question", [self._value, *known])
        if "rater" not in self.ids and "rater" not in given and self._own and self.has_item:
            return self._of_unnamed_raters()
        return self._made({self._value: ()}, (), plain=True)

    def _of_questions(self) -> Plan | None:
        keys = self._wanted.question_keys
        known = [*filter(self._wanted.asks, self.candidates)]
        parts = {} if known else compound.crossed(self.candidates)
        if parts and (roles := compound.meanings(self.table.source, parts, [], keys)):
            return self._made(parts, roles)
        if not self.candidates:
            return None
        if keys and not self._chosen and (known or self.candidates[1:]):
            return self._by("question", known or self.candidates, plain=True)
        return self._by("question", self.candidates)

    def _of_parts(self, parts: compound.Parts, lacking: list[str]) -> Plan:
        keys = self._wanted.question_keys
        return self._made(parts, compound.meanings(self.table.source, parts, lacking, keys))

    def _of_unnamed_raters(self) -> Plan:
        apart = [
            h
            for h in self._own
            if spelling_key(h).startswith(("redcapevent", "redcaprepeatinstance"))
        ]
        offers = [Offer(f"If each {quoted(h)} is a rater", {"rater_column": h}) for h in apart]
        raise Ask(
            f"{self.table.source}: no column says who gave each row of ratings. Name it with "
            f"--rater-column. The columns are {listed(self.table.headers)}.",
            *offers,
        )

    def _without_items(self, has_rater: bool) -> Plan | None:
        """Either the headers name the items, or a column does that was not recognised."""
        first = self.table.headers[0]
        rest = [h for h in self.candidates if h != first or self._chosen or has_rater or self._own]
        own = [
            self.ids[role]
            for role in ("rater", self._wanted.question, "system")
            if role in self.ids
        ]
        parts = compound.crossed(rest)
        looks = [clues.looks_like(each) for each in (rest, *zip(*parts.values(), strict=True))]
        if len(rest) < 2:
            if has_rater and rest:
                self._ask_for_items()
            return None
        if "rater" in looks and not has_rater and parts:
            return self._of_parts(parts, ["item", "rater"] if "item" in looks else ["rater"])
        if "item" not in looks and not ("rater" in self.ids and self._is_distinct(*own)):
            if has_rater:
                self._ask_for_items()
            if not self._own:
                self._ask_which_way(first, rest)
                return None
        if parts := parts or compound.in_series(rest):
            plan = self._of_parts(parts, ["item"])
        else:
            plan = self._by("item", self._alike(rest))
        if not has_rater:
            self._name_raters(plan)
        return plan

    def _name_raters(self, plan: Plan) -> None:
        first = self.table.headers[0]
        records = [h for h in self._own if spelling_key(h) in ("recordid", "responseid")]
        side = [first] * (first not in (*plan.rated, *plan.ids.values(), *self._own))
        if names := [header for header in (*records, *side) if self._is_filled(header)]:
            plan.ids["rater"] = names[0]
        else:
            plan.each_row = "rater"

    def _alike(self, headers: list[str]) -> list[str]:
        """Columns are items of one question only if nothing in them speaks against it."""
        if self._chosen:
            return headers
        if clues.looks_like(headers) == "item":
            headers = [h for h in headers if clues.looks_like([h]) == "item"]
        qualities = {
            clues.asked(header.rstrip("?")) for header in headers if not header[-1].isdigit()
        }
        if len(qualities - {""}) > 1:
            raise Ask(
                f"{self.table.source}: each row is a rater, but the columns {listed(headers, 6)} "
                "look like different questions. Head each with its question and item, as in "
                '"Accuracy [case 1]".',
                Offer("If they are items under one question", {"each_header": ("item",)}),
            )
        return headers

    def _ask_for_items(self) -> NoReturn:
        who = [self.ids[role] for role in ("rater", "system") if role in self.ids]
        free = [*self._rest, *(h for role, h in self.ids.items() if role == "question")]
        fitting = [h for h in free if self._is_filled(h) and self._is_distinct(h, *who)]
        choice = "item" if self._wanted.item == "item" else "case_column"
        raise Ask(
            f"{self.table.source}: no column was recognised as the {self._wanted.item}. "
            f"The columns are {listed(self.table.headers)}.",
            *(
                Offer(f"If it is {quoted(h)}", {choice: (h,) if choice == "item" else h})
                for h in fitting[:2]
            ),
        )

    def _ask_which_way(self, first: str, rest: list[str]) -> None:
        used = [{*map(folded, self._cells(header))} for header in rest]
        is_grid = len(set().union(*used)) < sum(map(len, used))
        if not (is_grid and self._is_distinct(first)) or self._wanted.item != "item":
            return
        if clues.are_questions(rest):
            return
        offers = [
            Offer("If each row is an item", {"item": (first,), "each_header": ("rater",)}),
            Offer("If each row is a rater", {"rater_column": first, "each_header": ("item",)}),
        ]
        raise Ask(
            f"{self.table.source}: it does not say whether the columns {listed(rest, 6)} are "
            "raters or items.",
            *(offers if len(self.table.rows) >= len(rest) else offers[::-1]),
        )

    def _as_told(self, given: Sequence[str]) -> Plan:
        roles = self._columns.each_header
        headers = self.candidates or [*filter(None, [self._value])]
        is_side = "rater" not in (*self.ids, *roles, *given) and not self._own and not self._chosen
        headers = [h for h in headers if not (is_side and h == self.table.headers[0])]
        whole: compound.Parts = {header: (header,) for header in headers}
        parts = compound.as_told(headers, len(roles)) if roles[1:] else whole
        if not parts or (self._chosen and len(parts) < len(headers)):
            raise Refusal(
                f"{self.table.source}: the headers {listed(headers or self.table.headers, 6)} do "
                f"not each name the {' and the '.join(roles)}."
            )
        plan = self._made(parts, roles)
        if "rater" not in (*self.ids, *roles, *given) and "item" in roles:
            self._name_raters(plan)
        return plan
