"""Builds cases from rows, and checks that the rows of one case agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from annotate.errors import Refusal
from cases.importing import runs, splits, variants
from cases.importing.chart_columns import part_of
from cases.importing.charts import ChartReader
from cases.importing.images import find_images, images_in_turns
from cases.importing.layout import Mapped
from cases.importing.structured.asides import Asides
from cases.importing.structured.criteria import read_criteria
from cases.importing.structured.dialogues import read_question
from cases.importing.structured.facts import read_facts
from cases.material.answer_file import CaseRow, Criterion
from cases.material.chart import Chart
from cases.material.parts import Part
from cases.tables import cells, limits
from cases.tables.headers import Role, known_field
from cases.tables.problems import BEGIN_AGAIN, listed, quoted
from cases.tables.table import Cell, Row, spelling_of, tidy_name

_IDS = ("case", "group", "run", "variant", "masking")
_Value = TypeVar("_Value")
_Parts = tuple[Part, ...]
_Images = tuple[Path, ...]
_Asked = tuple[str, _Parts]  # a question, and the turns before it


@dataclass
class _Case:
    label: str
    question: str
    source: str  # empty if the study has it
    place: str
    turns: _Parts
    facts: _Parts = ()
    fields: dict[str, str] = field(default_factory=dict)
    guideline: str = ""
    criteria: tuple[Criterion, ...] = ()
    group: str = ""
    images: tuple[Path, ...] = ()
    authors: tuple[str, ...] = ()
    patient: str = ""
    split: str = ""
    chart: Chart | None = None


def own_group(label: str) -> str:
    """Case 2, with no patient, must not join the group of patient 2."""
    group = f"(case {label})"
    fits = len(group) <= limits.NAME_CHARACTERS
    return group if fits else f"(case {label[:100]} {sha256(label.encode()).hexdigest()})"


class CaseRegister:
    """Takes one table after another. `known` are the cases that the study has."""

    def __init__(self, known: Sequence[CaseRow]) -> None:
        self._by_label: dict[str, _Case] = {}
        self._by_content: dict[tuple[object, ...], _Case] = {}
        self._earlier: dict[_Asked, list[_Case]] = {}  # from other tables, for rows with no id
        self._used: dict[str, _Case] = {}
        self._last_number = 0
        self.asides = Asides()
        self._grouped = False
        self._spellings: dict[tuple[str, str], str] = {}
        self.varying_fields: dict[str, str] = {}  # Where each was first seen to vary, by name.
        self.column = ""  # The header of the cell being judged, which a refusal is about.
        for row in known:
            turns = tuple(part for part in row.parts if part.kind != "fact")
            facts = tuple(part for part in row.parts if part.kind == "fact")
            self._by_label[row.label] = _Case(
                row.label, row.question, "", "", turns, facts, chart=row.chart
            )

    def begin(self, mapped: Mapped) -> None:
        table, layout = mapped.table, mapped.layout
        self._source, self._layout, self._image_folders = table.source, layout, mapped.image_folders
        self._scratch, self._charts = mapped.scratch, ChartReader(mapped)
        id_columns = [header for role, header in layout.roles.items() if role in _IDS]
        self._whole_numbers = {
            header: cells.whole_numbers(table.column(header))
            for header in (*id_columns, *layout.fields, layout.patient)
        }
        self._split_columns = [h for h, name in layout.fields.items() if name == "split"]
        self._fields = {h: name for h, name in layout.fields.items() if name != "split"}
        self._field_names = {header: f"column {quoted(header)}" for header in self._fields}
        self._latest_facts: dict[_Asked, _Parts] = {}
        self._grouped = self._grouped or "group" in layout.roles
        self._earlier = {}
        if "case" not in layout.roles:
            for case in {case.label: case for case in self._by_label.values()}.values():
                if not runs.is_variant(case.label):
                    asked = (tidy_name(case.question), case.turns)
                    self._earlier.setdefault(asked, []).append(case)

    def add(self, row: Row) -> tuple[str, _Parts]:
        """Return the label and the turns of the row's case, or refuse with only the cause."""
        self.asides.images = []
        question, turns = read_question(self._cell(row, "question"), self.asides)
        images = images_in_turns(self.asides, self._image_folders, self._scratch)
        self.column = ""  # A field's refusal names its own.
        fields = {
            header: self._first_spelling(header, cells.as_field(row.cells[header], what))
            for header, what in self._field_names.items()
            if header in row.cells
        }
        chart = self._charts.chart_in(row)
        shown = {header: fields[header] for header in self._layout.shown if header in fields}
        shown_facts = read_facts(shown) if shown else ()
        facts = (*(self._read(row, "facts", read_facts) or ()), *shown_facts)
        case = self._case_for(row, question, turns, facts, images, chart)
        self._used.setdefault(case.label, case)
        for header, name in self._fields.items():
            value = fields.get(header, "")
            # A row that leaves the question to the one above may leave its fields too.
            if case.fields.setdefault(name, value) != value and (question or value):
                self.varying_fields.setdefault(name, row.place)
        self._add_group(row, case)
        self._add_patient(row, case)
        self._add_split(row, case)
        self._add_images(row, case, images)
        self._add_material(row, case, facts, chart)
        # Rows add up: an author who was overlooked would be given their own case to review.
        if authors := self._cell(row, "case_authors"):
            case.authors = cells.distinct((*case.authors, *cells.as_names(authors, "case author")))
        return case.label, (*case.turns, Part("patient", case.question))

    def run_of(self, row: Row) -> str:
        run = self._id(row, "run", "run") if "run" in self._layout.roles else ""
        return "" if cells.is_placeholder(run) else normalize("NFKC", run).casefold()

    def cases(self) -> list[CaseRow]:
        roots = {label: variants.lineage_of(label).root for label in self._used}
        groups = {roots[label]: case.group for label, case in self._used.items() if case.group}
        patients = {roots[label]: c.patient for label, c in self._used.items() if c.patient}
        in_split = {label: case.split for label, case in self._used.items()}
        if any(in_split.values()):
            in_split = splits.inherited(in_split)
        return [
            CaseRow(
                label=case.label,
                question=case.question,
                group=groups.get(root := roots[case.label])
                or (own_group(root) if self._grouped else root),
                fields=self._kept_fields(case, in_split[case.label]),
                images=case.images,
                authors=case.authors,
                parts=(*case.facts, *case.turns),
                guideline=case.guideline,
                criteria=case.criteria,
                group_given=root in groups,
                patient=patients.get(root, ""),
                chart=case.chart,
            )
            for case in self._used.values()
        ]

    def _kept_fields(self, case: _Case, split: str) -> dict[str, str]:
        return {
            name: value
            for name, value in (case.fields | {"split": split}).items()
            if value
            and name not in self.varying_fields
            and not (case.chart and part_of(name))  # A file of answers may repeat the chart.
            # No reviewer has the specialty "N/A".
            and not (cells.is_placeholder(value) and known_field(name))
        }

    def _cell(self, row: Row, role: Role) -> Cell:
        self.column = self._layout.roles.get(role, "")
        return row.cells.get(self.column, "")

    def _read(self, row: Row, role: Role, read: Callable[[Cell], _Value]) -> _Value | None:
        cell = self._cell(row, role)
        is_blank = not cell or (isinstance(cell, str) and cells.is_placeholder(cell))
        return None if is_blank else read(cell)

    def _id(self, row: Row, role: Role, what: str) -> str:
        name = cells.as_name(self._cell(row, role), what)
        return self._whole_numbers.get(self._layout.roles.get(role, ""), {}).get(name, name)

    def _first_spelling(self, header: str, value: str) -> str:
        """Keeps "Renal" and "renal", or "3" and "3.0", from becoming two subgroups."""
        value = self._whole_numbers[header].get(value, value)
        return self._spellings.setdefault((header.casefold(), spelling_of(value)), value)

    def _case_for(
        self,
        row: Row,
        question: str,
        turns: _Parts,
        facts: _Parts,
        images: _Images,
        chart: Chart | None,
    ) -> _Case:
        label = self._id(row, "case", "case id")
        if not label and "case" in self._layout.roles:
            raise Refusal("the case id is empty. Fill it in, or delete the row.")
        label = self._with_lineage(row, label)
        self.column = self._layout.roles.get("question", self.column)
        if case := self._by_label.get(label):
            same = question == case.question or tidy_name(question) == tidy_name(case.question)
            if not question or (same and (turns == case.turns or not (turns or case.source))):
                return case
            what = "different earlier turns" if same else "a different question"
            raise Refusal(
                f"case {quoted(label)} has {what} {self._where(case)}. "
                "Make them the same, give each its own id, or tell them apart in a column named "
                f"case_variant or masking_level.{self._way_out(case)}"
            )
        if "question" not in self._layout.roles:
            raise Refusal(f"no question has the case id {quoted(label)}.")
        if not question:
            raise Refusal("the question is empty. Fill it in, or delete the row.")
        asked = (tidy_name(question), turns)
        if not label:
            # With no ids, only the facts tell two patients' "What is the diagnosis?" apart.
            facts = self._latest_facts[asked] = facts or self._latest_facts.get(asked, ())
            if case := self._asked_earlier(asked, facts, images, chart):
                return case
        # "c1" and "C1" are one case only if they ask the same: some ids do depend on case.
        content = (
            label.casefold(),
            *asked,
            () if label else (facts, images, chart and chart.digest),
        )
        if not (case := self._by_content.get(content)):
            case = _Case(label or self._next_number(), question, self._source, row.place, turns)
            self._by_content[content] = case
        self._by_label[label or case.label] = case
        return case

    def _with_lineage(self, row: Row, root: str) -> str:
        roles, variant, masking = self._layout.roles, "", 0
        if "variant" in roles:
            name = self._id(row, "variant", "case variant")
            name = "" if cells.is_placeholder(name) else variants.variant_named(name)
            variant = self._first_spelling(roles["variant"], name)
        if "masking" in roles:
            masking = variants.masking_level(self._id(row, "masking", "masking level"))
        if (variant or masking) and not root:
            raise Refusal("a variant or masking level needs its case's id. Add a case id column.")
        return variants.Lineage(root, variant, masking).label

    def _asked_earlier(
        self, asked: _Asked, facts: _Parts, images: _Images, chart: Chart | None
    ) -> _Case | None:
        alike = [case for case in self._earlier.get(asked, []) if chart in (None, case.chart)]
        alike = [case for case in alike if not (images and case.source) or case.images == images]
        found = [case for case in alike if case.facts == facts] or ([] if facts else alike)
        if len(found) > 1:
            labels = listed([case.label for case in found], 5)
            raise Refusal(f"each of the cases {labels} asks this question. Add a case id column.")
        return found[0] if found else None

    def _next_number(self) -> str:
        self._last_number += 1
        while str(self._last_number) in self._by_label:
            self._last_number += 1
        return str(self._last_number)

    def _where(self, case: _Case) -> str:
        if case.source == self._source:
            return f"on {case.place}"
        return f"in {case.source}, {case.place}" if case.source else "in the study"

    def _way_out(self, case: _Case) -> str:
        return "" if case.source else f" {BEGIN_AGAIN}"

    def _add_material(self, row: Row, case: _Case, facts: _Parts, chart: Chart | None) -> None:
        guideline = self._read(row, "guideline", partial(cells.as_text, what="guideline")) or ""
        criteria = self._read(row, "criteria", read_criteria) or ()
        for role, what, earlier, here in (
            ("facts", "different facts", case.facts, facts),
            ("guideline", "a different guideline", tidy_name(case.guideline), tidy_name(guideline)),
            ("criteria", "different criteria", case.criteria, criteria),
            ("chart", "a different chart", case.chart, chart),
        ):
            if earlier and here and earlier != here:
                self.column = next((h for r, h in self._layout.roles.items() if r == role), "")
                where = "on an earlier row" if case.source else "in the study"
                raise Refusal(f"case {quoted(case.label)} has {what} {where}.{self._way_out(case)}")
        case.facts, case.chart = case.facts or facts, case.chart or chart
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

    def _add_patient(self, row: Row, case: _Case) -> None:
        self.column = header = self._layout.patient
        if not header or header not in row.cells:
            return
        patient = cells.as_name(row.cells[header], "patient id")
        if patient and not cells.is_placeholder(patient):
            patient = self._first_spelling(header, patient)
            if case.patient not in ("", patient):
                raise Refusal(f"case {quoted(case.label)} has another patient above.")
            case.patient = patient

    def _add_split(self, row: Row, case: _Case) -> None:
        """Unlike another field, one that varies is refused: dropping it would unhide the case."""
        for header in self._split_columns:
            self.column = header
            split = splits.read_split(cells.as_name(row.cells.get(header, ""), "split"))
            if split and case.split not in ("", split):
                raise Refusal(
                    f"case {quoted(case.label)} is in two splits, {case.split} and {split}. "
                    "Make them the same, or give each its own id."
                )
            case.split = case.split or split

    def _add_images(self, row: Row, case: _Case, in_turns: _Images) -> None:
        named = self._read(row, "images", partial(find_images, folders=self._image_folders)) or ()
        images = tuple(dict.fromkeys((*named, *in_turns)))
        if images and case.images and images != case.images:
            raise Refusal(f"case {quoted(case.label)} has different images on an earlier row.")
        case.images = case.images or images
