"""Turns a mapped table into cases and answers, or lists everything that is wrong with it."""

from collections import Counter
from pathlib import Path

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing import cells, limits
from cases.importing.answer_file import AnswerFile, AnswerRow
from cases.importing.case_register import CaseRegister
from cases.importing.mapping import Layout
from cases.importing.problems import Problems, listed, quoted
from cases.importing.structured.dialogues import read_answer
from cases.importing.table import Cell, Row, Table
from cases.parts import Part, has_turns

_FULL_EXCEL_CELL = 32_767  # characters


def validate(table: Table, layout: Layout, image_folder: Path) -> AnswerFile:
    problems = Problems(table.source)
    cases = CaseRegister(table, layout, image_folder)
    answers = _AnswerRegister(layout)
    for row in table.rows:
        try:
            case, asked = cases.add(row)
            given = answers.given_in(row)
        except Refusal as cause:
            problems.add(row.place, str(cause))
            continue
        if len(answers.systems) > limits.SYSTEMS:
            problems.add(
                row.place, f"one system too many; the limit is {limits.SYSTEMS:,} systems."
            )
            break
        for system, cell in given:
            try:
                answers.add(case, system, cell, row.place, asked)
                answers.add_author(case, system, row)
            except Refusal as cause:
                problems.add(row.place, str(cause))
    problems.refuse_if_any()
    return _assemble(table, layout, cases, answers)


class _AnswerRegister:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._places: dict[tuple[str, str], str] = {}
        self._respelled: dict[str, str] = {}
        self._repeats = 0
        self._placeholders = 0
        self.systems = {name.casefold(): name for name in layout.systems.values()}
        self.texts: dict[tuple[str, str], str] = {}
        self.parts: dict[tuple[str, str], tuple[Part, ...]] = {}
        self.authors: dict[tuple[str, str], str] = {}

    def given_in(self, row: Row) -> list[tuple[str, Cell]]:
        if self._layout.systems:
            return [(name, row.cells.get(h, "")) for h, name in self._layout.systems.items()]
        name = cells.as_name(row.cells.get(self._layout.roles["system"], ""), "system name")
        if not name:
            raise Refusal("the system is empty. Fill it in, or delete the row.")
        system = self.systems.setdefault(name.casefold(), name)
        if system != name:
            self._respelled[name] = system
        return [(system, row.cells.get(self._layout.roles["answer"], ""))]

    def add(self, case: str, system: str, cell: Cell, place: str, asked: tuple[Part, ...]) -> None:
        text, parts = read_answer(cell, f"answer of {quoted(system)}", asked)
        if cells.is_placeholder(text):
            self._placeholders += 1
        elif not text:
            return
        elif (case, system) not in self.texts:
            self.texts[case, system] = text
            self.parts[case, system] = parts
            self._places[case, system] = place
        elif self.texts[case, system] == text:
            self._repeats += 1
        else:
            remedy = (
                "give each its own case id"
                if "case" in self._layout.roles
                else "add a case_id column"
            )
            raise Refusal(
                f"{quoted(system)} has a different answer to case {quoted(case)} on "
                f"{self._places[case, system]}. Keep one, or {remedy}."
            )

    def add_author(self, case: str, system: str, row: Row) -> None:
        cell = row.cells.get(self._layout.roles.get("author", ""), "")
        author = cells.as_name(cell, "answer author") if cell else ""
        if not author or cells.is_placeholder(author):
            return
        if (
            first := self.authors.setdefault((case, system), author)
        ).casefold() != author.casefold():
            raise Refusal(
                f"the answer of {quoted(system)} to case {quoted(case)} is by {quoted(author)} "
                f"here, but by {quoted(first)} above."
            )

    def describe(self) -> list[str]:
        notes = [f"{quoted(a)} is read as {quoted(b)}." for a, b in self._respelled.items()]
        if self._repeats:
            notes.append(f"Skipped {counted(self._repeats, 'exact duplicate')} of an answer.")
        if self._placeholders:
            placeholders = counted(self._placeholders, "placeholder")
            notes.append(f'Took {placeholders} such as "N/A" or "-" to mean no answer.')
        if full := sum(len(text) == _FULL_EXCEL_CELL for text in self.texts.values()):
            notes.append(
                f"Excel may have cut off {counted(full, 'answer')} of exactly "
                f"{_FULL_EXCEL_CELL:,} characters, the most that its cells hold."
            )
        return [*notes, *self._describe_dialogues()]

    def _describe_dialogues(self) -> list[str]:
        dialogues = Counter(system for (_, system), parts in self.parts.items() if has_turns(parts))
        if not dialogues:
            return []
        notes = [
            f"Read {counted(dialogues.total(), 'answer')} with several turns or steps. "
            "System messages and call ids are left out."
        ]
        if others := sorted({system for _, system in self.texts} - dialogues.keys()):
            notes.append(f"No answer of {listed(others)} has any, which reviewers can notice.")
        return notes


def _assemble(
    table: Table, layout: Layout, register: CaseRegister, answers: _AnswerRegister
) -> AnswerFile:
    if not answers.texts:
        raise Refusal(f"{table.source}: every answer is empty.")
    answered = {case for case, _ in answers.texts}
    given = Counter(system for _, system in answers.texts)
    all_cases = register.cases()
    cases = tuple(case for case in all_cases if case.label in answered)
    systems = tuple(system for system in answers.systems.values() if given[system])

    used = {name for case in cases for name in case.fields}
    kept = [header for header, name in layout.fields.items() if name in used]
    empty = [h for h in layout.fields if h not in kept and h not in register.varying_fields]
    lists = {
        "Columns kept as case fields": kept,
        "Columns ignored": [*layout.ignored, *empty],
        "Cases left out because they have no answer": [
            case.label for case in all_cases if case.label not in answered
        ],
        "Systems left out because they have no answer": [
            system for system in answers.systems.values() if not given[system]
        ],
    }
    notes = [
        *table.notes,
        *layout.describe(),
        *(f"{title}: {listed(names)}." for title, names in lists.items() if names),
        *(
            f"The column {quoted(header)} is ignored: it varies within a case, first on {place}."
            for header, place in register.varying_fields.items()
        ),
        *(
            f"The column {quoted(header)} is the field {quoted(layout.fields[header])}."
            for header in kept
            if layout.fields[header] != header.lower()
        ),
        *answers.describe(),
        *_describe_missing({system: len(cases) - given[system] for system in systems}),
    ]
    rows = tuple(
        AnswerRow(
            case, system, text, answers.authors.get((case, system), ""), answers.parts[case, system]
        )
        for (case, system), text in answers.texts.items()
    )
    return AnswerFile(cases, rows, systems, tuple(notes))


def _describe_missing(missing: dict[str, int]) -> list[str]:
    total = sum(missing.values())
    shares = [f"{count:,} from {quoted(system)}" for system, count in missing.items() if count]
    verb = "is" if total == 1 else "are"
    return [f"{counted(total, 'answer')} {verb} missing: {', '.join(shares)}."] if total else []
