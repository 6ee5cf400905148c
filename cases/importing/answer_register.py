"""Gathers answers from rows, and checks that no two claim one place."""

from collections import Counter

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.layout import Mapped
from cases.importing.measures import Measures, number_in, scale_of
from cases.importing.runs import Key
from cases.importing.structured.asides import Asides
from cases.importing.structured.dialogues import read_answer
from cases.material.parts import Part, has_turns
from cases.tables import cells
from cases.tables.problems import listed, quoted
from cases.tables.table import Cell, Row, spelling_of

_FULL_EXCEL_CELL = 32_767  # characters


class AnswerRegister:
    """Takes one table after another."""

    def __init__(self) -> None:
        self._places: dict[Key, tuple[str, str]] = {}
        self._respelled: dict[str, str] = {}
        self._placeholders = 0
        self._asides = Asides()
        self.repeats = 0
        self.systems: dict[str, str] = {}
        self.texts: dict[Key, str] = {}
        self.parts: dict[Key, tuple[Part, ...]] = {}
        self.authors: dict[Key, str] = {}
        self.measures: dict[Key, Measures] = {}

    def begin(self, mapped: Mapped) -> None:
        self._source, self._layout = mapped.table.source, mapped.layout
        self._columns = {h: self._spelled(name) for h, name in self._layout.systems.items()}
        self._scales = {
            header: scale_of(name, mapped.table.column(header)) or 1
            for header, name in self._layout.measures.items()
        }

    def given_in(self, row: Row) -> list[tuple[str, str]]:
        """Each system, and the header of its answer."""
        roles = self._layout.roles
        if "answer" not in roles:
            return [(name, header) for header, name in self._columns.items()]
        name = self._layout.system or cells.as_name(
            row.cells.get(roles["system"], ""), "system name"
        )
        if not name:
            raise Refusal("the system is empty. Fill it in, or delete the row.")
        return [(self._spelled(name), roles["answer"])]

    def _spelled(self, name: str) -> str:
        system = self.systems.setdefault(spelling_of(name), name)
        if system != name:
            self._respelled[name] = system
        return system

    def add(self, key: Key, cell: Cell, place: str, asked: tuple[Part, ...]) -> None:
        case, system, _ = key
        text, parts = read_answer(cell, f"answer of {quoted(system)}", asked, self._asides)
        if cells.is_placeholder(text):
            self._placeholders += 1
        elif not text:
            return
        elif key not in self.texts:
            self.texts[key] = text
            self.parts[key] = parts
            self._places[key] = (self._source, place)
        elif self.texts[key] == text:
            self.repeats += 1
        else:
            source, earlier = self._places[key]
            where = f"on {earlier}" if source == self._source else f"in {source}, {earlier}"
            has_ids = "case" in self._layout.roles
            remedy = "give each its own case id" if has_ids else "add a case_id column"
            raise Refusal(
                f"{quoted(system)} has a different answer to case {quoted(case)} {where}. "
                f"Keep one, or {remedy}. If they are runs, number them in a run column."
            )

    def add_measures(self, key: Key, row: Row) -> None:
        given = tuple(
            (name, number / self._scales[header])
            for header, name in self._layout.measures.items()
            if (number := number_in(name, row.cells.get(header, ""))) is not None
        )
        if given:
            self.measures.setdefault(key, given)

    def add_author(self, key: Key, row: Row) -> None:
        cell = row.cells.get(self._layout.roles.get("author", ""), "")
        author = cells.as_name(cell, "answer author") if cell else ""
        if not author or cells.is_placeholder(author):
            return
        if (first := self.authors.setdefault(key, author)).casefold() != author.casefold():
            raise Refusal(
                f"the answer of {quoted(key[1])} to case {quoted(key[0])} is by {quoted(author)} "
                f"here, but by {quoted(first)} above."
            )

    def describe(self) -> list[str]:
        notes = [f"{quoted(a)} is read as {quoted(b)}." for a, b in self._respelled.items()]
        if self.repeats:
            notes.append(f"Skipped {counted(self.repeats, 'exact duplicate')} of an answer.")
        if self._placeholders:
            placeholders = counted(self._placeholders, "placeholder")
            notes.append(f'Took {placeholders} such as "N/A" or "-" to mean no answer.')
        if full := sum(len(text) == _FULL_EXCEL_CELL for text in self.texts.values()):
            notes.append(
                f"Excel may have cut off {counted(full, 'answer')} of exactly "
                f"{_FULL_EXCEL_CELL:,} characters, the most that its cells hold."
            )
        return [*notes, *self._asides.describe(), *self._describe_dialogues()]

    def _describe_dialogues(self) -> list[str]:
        dialogues = Counter(
            system for (_, system, _), parts in self.parts.items() if has_turns(parts)
        )
        if not dialogues:
            return []
        notes = [
            f"Read {counted(dialogues.total(), 'answer')} with several turns or steps. "
            "System messages and call ids are left out."
        ]
        if others := sorted({system for _, system, _ in self.texts} - dialogues.keys()):
            notes.append(f"No answer of {listed(others)} has any, which reviewers can notice.")
        return notes
