"""Builds cases from rows, and checks that the rows of one case agree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from annotate.errors import Refusal
from cases.importing import cells
from cases.importing.answer_file import CaseRow, Criterion
from cases.importing.headers import Role, known_field
from cases.importing.images import find_images
from cases.importing.mapping import Layout
from cases.importing.problems import quoted
from cases.importing.structured.criteria import read_criteria
from cases.importing.structured.dialogues import read_question
from cases.importing.structured.facts import read_facts
from cases.importing.table import Cell, Row, Table, folded, tidy_name
from cases.parts import Part

_Value = TypeVar("_Value")
_Parts = tuple[Part, ...]


@dataclass
class _Case:
    label: str
    question: str
    place: str
    fields: dict[str, str]
    turns: _Parts
    facts: _Parts = ()
    guideline: str = ""
    criteria: tuple[Criterion, ...] = ()
    group: str = ""
    images: tuple[Path, ...] = ()
    authors: tuple[str, ...] = ()


class CaseRegister:
    def __init__(self, table: Table, layout: Layout, image_folder: Path) -> None:
        self._layout = layout
        self._image_folder = image_folder
        id_columns = [layout.roles[role] for role in layout.roles if role in ("case", "group")]
        self._whole_numbers = {
            header: cells.whole_numbers(table.column(header))
            for header in (*id_columns, *layout.fields)
        }
        self._field_names = {header: f"column {quoted(header)}" for header in layout.fields}
        self._by_label: dict[str, _Case] = {}
        self._by_content: dict[tuple[str, str, _Parts, _Parts], _Case] = {}
        self._latest_facts: dict[tuple[str, _Parts], _Parts] = {}
        self._spellings: dict[tuple[str, str], str] = {}
        self.varying_fields: dict[str, str] = {}  # Where each was first seen to vary.

    def add(self, row: Row) -> tuple[str, _Parts]:
        """Return the label and the turns of the row's case, or refuse with only the cause."""
        question, turns = read_question(self._cell(row, "question"))
        facts = self._read(row, "facts", read_facts) or ()
        fields = {
            header: self._first_spelling(header, cells.as_field(row.cells[header], what))
            for header, what in self._field_names.items()
            if header in row.cells
        }
        case = self._case_for(row, question, turns, facts, fields)
        for header in self._layout.fields:
            # A row that leaves the question to the one above may leave its fields too.
            if fields.get(header) != case.fields.get(header) and (question or header in fields):
                self.varying_fields.setdefault(header, row.place)
        self._add_group(row, case)
        self._add_images(row, case)
        self._add_material(row, case, facts)
        # Rows add up: an author who was overlooked would be given their own case to review.
        if authors := self._cell(row, "case_authors"):
            case.authors = cells.distinct((*case.authors, *cells.as_names(authors, "case author")))
        return case.label, (*case.turns, Part("patient", case.question))

    def cases(self) -> list[CaseRow]:
        # Case 2, with no patient, must not join the group of patient 2.
        grouped = "group" in self._layout.roles
        return [
            CaseRow(
                label=case.label,
                question=case.question,
                group=case.group or (f"(case {case.label})" if grouped else case.label),
                fields=self._kept_fields(case),
                images=case.images,
                authors=case.authors,
                parts=(*case.facts, *case.turns),
                guideline=case.guideline,
                criteria=case.criteria,
            )
            for case in self._by_content.values()
        ]

    def _kept_fields(self, case: _Case) -> dict[str, str]:
        return {
            self._layout.fields[header]: value
            for header, value in case.fields.items()
            if header not in self.varying_fields
            # No reviewer has the specialty "N/A".
            and not (cells.is_placeholder(value) and known_field(header))
        }

    def _cell(self, row: Row, role: Role) -> Cell:
        return row.cells.get(self._layout.roles.get(role, ""), "")

    def _read(self, row: Row, role: Role, read: Callable[[Cell], _Value]) -> _Value | None:
        cell = self._cell(row, role)
        return (
            None
            if not cell or (isinstance(cell, str) and cells.is_placeholder(cell))
            else read(cell)
        )

    def _id(self, row: Row, role: Role, what: str) -> str:
        name = cells.as_name(self._cell(row, role), what)
        return self._whole_numbers.get(self._layout.roles.get(role, ""), {}).get(name, name)

    def _first_spelling(self, header: str, value: str) -> str:
        """Keeps "Renal" and "renal", or "3" and "3.0", from becoming two subgroups."""
        value = self._whole_numbers[header].get(value, value)
        return self._spellings.setdefault((header, folded(value)), value)

    def _case_for(
        self, row: Row, question: str, turns: _Parts, facts: _Parts, fields: dict[str, str]
    ) -> _Case:
        label = self._id(row, "case", "case id")
        if not label and "case" in self._layout.roles:
            raise Refusal("the case id is empty. Fill it in, or delete the row.")
        if case := self._by_label.get(label):
            same = question == case.question or tidy_name(question) == tidy_name(case.question)
            if not question or (same and turns == case.turns):
                return case
            what = "different earlier turns" if same else "a different question"
            raise Refusal(
                f"case {quoted(label)} has {what} on {case.place}. "
                "Make them the same, or give each its own id."
            )
        if not question:
            raise Refusal("the question is empty. Fill it in, or delete the row.")
        asked = (tidy_name(question), turns)
        if not label:
            # With no ids, only the facts tell two patients' "What is the diagnosis?" apart.
            facts = self._latest_facts[asked] = facts or self._latest_facts.get(asked, ())
        # "c1" and "C1" are one case only if they ask the same: some ids do depend on case.
        case = self._by_content.setdefault(
            (label.casefold(), *asked, () if label else facts),
            _Case(label or str(len(self._by_content) + 1), question, row.place, fields, turns),
        )
        if label:
            self._by_label[label] = case
        return case

    def _add_material(self, row: Row, case: _Case, facts: _Parts) -> None:
        guideline = self._read(row, "guideline", partial(cells.as_text, what="guideline")) or ""
        criteria = self._read(row, "criteria", read_criteria) or ()
        for what, earlier, here in (
            ("different facts", case.facts, facts),
            ("a different guideline", tidy_name(case.guideline), tidy_name(guideline)),
            ("different criteria", case.criteria, criteria),
        ):
            if earlier and here and earlier != here:
                raise Refusal(f"case {quoted(case.label)} has {what} on an earlier row.")
        case.facts = case.facts or facts
        case.guideline = case.guideline or guideline
        case.criteria = case.criteria or criteria

    def _add_group(self, row: Row, case: _Case) -> None:
        group = self._id(row, "group", "group")
        if not group or cells.is_placeholder(group):
            return
        group = self._first_spelling(self._layout.roles["group"], group)
        if case.group not in ("", group):
            raise Refusal(
                f"case {quoted(case.label)} is in group {quoted(group)} here, "
                f"but in {quoted(case.group)} above."
            )
        case.group = group

    def _add_images(self, row: Row, case: _Case) -> None:
        cell = self._cell(row, "images")
        if not cell or (isinstance(cell, str) and cells.is_placeholder(cell)):
            return
        images = find_images(cell, self._image_folder)
        if images and case.images and images != case.images:
            raise Refusal(f"case {quoted(case.label)} has different images on an earlier row.")
        case.images = case.images or images
