"""Works out, for one table, which columns hold ratings and what their headers name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NoReturn

from annotate.errors import Refusal
from cases.importing.ratings import clues, compound, surveys
from cases.importing.ratings.asking import Ask, Change, Offer
from cases.importing.ratings.columns import RatingColumns, rater_columns
from cases.importing.ratings.header_rows import JOINT
from cases.importing.ratings.identifiers import Wanted, identifiers
from cases.importing.ratings.packed import is_packed
from cases.importing.ratings.sample import Sample
from cases.tables.headers import is_unnamed
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import (
    check_distinct,
    header_named,
    option_for,
    spelling_key,
)

_PROSE = 80  # characters
_MOMENT = re.compile(r"\d{1,4}[-/]\d\d?[-/]\d{1,4}[T ]\d\d?:\d\d")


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
        self._sample = Sample(table)
        chosen = [("--raters", columns.raters), ("--rating-columns", columns.ratings)]
        self._chosen = [header_named(table, n, option) for option, names in chosen for n in names]
        self._own = surveys.own_columns(table)
        self.ids = identifiers(table, columns, wanted, self._chosen, self._own)
        self._value = self.ids.pop(wanted.value, None)
        taken = {*self.ids.values(), *self._own, *surveys.respondent_columns(table.headers)}
        taken |= {h for h in clues.statistics_among(table.headers) if not wanted.asks(h)}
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
        if parts := compound.crossed(self.candidates) or self._under_one_question():
            return self._of_parts(parts, ["rater"])
        if self._chosen:
            return self._by("rater", self._chosen)
        if self._own and clues.are_questions(self.candidates):
            return self._of_unnamed_raters()
        return self._of_named_raters()

    def _under_one_question(self) -> compound.Parts:
        """As in "Ana | harm" and "Bo | harm". Only a form or a merged cell shows that."""
        parts = compound.in_series(self.candidates)
        is_sure = all(JOINT in h or any(map(self._wanted.asks, own)) for h, own in parts.items())
        return parts if is_sure and len(parts) == len(self.candidates) else {}

    def _of_named_raters(self) -> Plan | None:
        table, rest = self.table, self.candidates
        are_items = all(map(str.isdecimal, rest)) or clues.looks_like(rest) == "item"
        if are_items and len(rest) > len(table.rows):
            self._ask_which_way(table.headers[0], rest)
        if raters := rater_columns(table, [h for h in self._rest if not clues.is_remark(h)]):
            return self._by("rater", raters)
        self._ask_who(rest)
        self._ask_for_raters(rest)
        return None

    def _ask_who(self, headers: list[str]) -> None:
        """Where an item has several rows, a column of names that tells them apart."""
        sample, own = self._sample, [*self.ids.values()]
        if self._wanted.value != "value" or not headers[1:] or sample.are_distinct(*own):
            return
        named = (h for h in headers if sample.is_filled(h) and not sample.is_numeric(h))
        if telling := [header for header in named if sample.are_distinct(*own, header)]:
            raise Ask(
                f"{self.table.source}: no column was recognised as the rater. Name it with "
                f"--rater-column. The columns are {listed(self.table.headers)}.",
                *(Offer(f"If it is {quoted(h)}", {"rater_column": h}) for h in telling[:2]),
            )

    def _ask_for_raters(self, headers: list[str]) -> None:
        if len(alike := self._sample.kindred(headers)) > 1:
            raise Ask(
                f"{self.table.source}: it is not clear which of {listed(self._rest)} are raters. "
                f"If each row is one rating, give --rater-column and "
                f"{option_for(self._wanted.value)}. Otherwise give --raters.",
                Offer(f"If they are {listed(alike)}", {"raters": tuple(alike)}),
            )

    def _may_be_rated(self, header: str) -> bool:
        if self._wanted.asks(header):
            return True
        cells = self._sample.cells(header) or [*map(str, self.table.column(header))]
        if is_unnamed(header) or not cells or clues.is_remark(header) or clues.sums_up(header):
            return False
        if all(map(_MOMENT.match, cells)):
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
            varies = len({*self._sample.cells(ids[question])}) > 1
            if "question" in roles or (varies and own and self._sample.are_distinct(*own)):
                del ids[question]  # It is what the patient asked.
        packed = any(is_packed(cell) for header in rated for cell in self._sample.cells(header))
        check_distinct(self.table, rated)
        plan = Plan(
            self.table, ids, rated, roles, is_plain=plain and not packed and self._is_usual()
        )
        if self.has_item and not plan.is_plain and self._wanted.item == "item":
            self._ask_if_items_repeat(plan)
        if not self.has_item and "item" not in roles and "rater" in roles:
            plan.each_row = "item" if self._wanted.item == "item" else ""
        return plan

    def _ask_if_items_repeat(self, plan: Plan) -> None:
        distinct, own = self._sample.are_distinct, [*plan.ids.values()]
        if distinct(*own):
            return
        item = tuple(h for role, h in plan.ids.items() if role.startswith("item")) or (
            plan.ids["case"],
        )
        free = [
            h
            for h in self._rest
            if not clues.asked(h) and (h not in plan.rated or plan.each_header == ("question",))
        ]
        if telling := [h for h in free[:20] if self._sample.is_filled(h) and distinct(*own, h)]:
            raise Ask(
                f"{self.table.source}: several rows of one rater have the same {listed(item)}.",
                *(
                    Offer(f"If {quoted(h)} is part of the item", {"item": (*item, h)})
                    for h in telling[:2]
                ),
            )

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
        return self._sample.are_distinct(*(h for role, h in self.ids.items() if role not in odd))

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
        are_systems = not known and clues.looks_like(self.candidates) == "system"
        if are_systems and self._wanted.value == "value" and "system" not in self.ids:
            return self._by("system", self.candidates)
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
        if self._sample.are_distinct(*self.ids.values()):
            offers.append(
                Offer("If each row is a rater, and each column an item", {"each_header": ("item",)})
            )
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
        series = compound.in_series(rest).values()
        varying = [each for each in zip(*series, strict=True) if len({*each}) > 1]
        if self._own and varying and not clues.looks_like(varying[0]):
            looks.append("item")  # the rows of a grid
        if "item" not in looks and not ("rater" in self.ids and self._sample.are_distinct(*own)):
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
        if names := [header for header in (*records, *side) if self._sample.is_filled(header)]:
            plan.ids["rater"] = names[0]
        else:
            plan.each_row = "rater"

    def _alike(self, headers: list[str]) -> list[str]:
        """Columns are items of one question only if nothing in them speaks against it."""
        if self._chosen:
            return headers
        if are_items := clues.looks_like(headers) == "item":
            headers = [h for h in headers if clues.looks_like([h]) == "item"]
        alike = headers if are_items else self._sample.kindred(headers) or headers
        choice: dict[str, Change] = {"each_header": ("item",)}
        if len(alike) < len(headers):
            raise Ask(
                f"{self.table.source}: each row is a rater, but not all of the columns "
                f"{listed(headers, 6)} seem to be on one scale.",
                Offer(f"If {listed(alike, 6)} are the items", choice | {"ratings": tuple(alike)}),
                *[Offer("If all of them are", choice)] * (not self._sample.is_numeric(alike[0])),
            )
        # Pooled as items, different questions would give an agreement that none of them has.
        qualities = {clues.asked(h.rstrip("?")) for h in headers if not h[-1].isdigit()} - {""}
        is_checked = bool(self._wanted.questions)  # against a study's own cases
        if len(qualities) > 1 or not (are_items or is_checked or all(map(str.isdecimal, headers))):
            raise Ask(
                f"{self.table.source}: each row is a rater, but the columns {listed(headers, 6)} "
                "could be different questions. If so, head each with its question and item, as in "
                '"Accuracy [case 1]".',
                Offer("If they are items under one question", choice),
            )
        return headers

    def _ask_for_items(self) -> NoReturn:
        who = [self.ids[role] for role in ("rater", "system") if role in self.ids]
        free = [*self._rest, *(h for role, h in self.ids.items() if role == "question")]
        fitting = [
            h for h in free if self._sample.is_filled(h) and self._sample.are_distinct(h, *who)
        ]
        if "rater" in self.ids:  # One that differs in every row would leave no item two raters.
            fitting.sort(key=self._sample.are_distinct)
            fitting = [h for h in fitting if h == fitting[0] or not self._sample.are_distinct(h)]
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
        if self._wanted.item != "item" or clues.are_questions(rest):
            return None
        is_serial = self._sample.are_distinct(first) and len(self.table.rows) > 5
        if (
            first in self.candidates
            and not is_serial
            and first in self._sample.kindred([first, *rest])
        ):
            self._ask_for_raters([first, *rest])
        if not self._sample.are_distinct(first) or self._sample.kindred(rest) != rest:
            return self._ask_for_raters(rest)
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
