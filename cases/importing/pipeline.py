"""Read, map and validate: the one way from files to cases and answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotate.errors import Refusal
from cases.importing.choices import check_choices, choices_for
from cases.importing.layout import Layout, Mapped
from cases.importing.mapping import Company, lacks_questions, map_columns
from cases.importing.outline import outline_of
from cases.importing.sources import Source, Sources, read_sources
from cases.importing.suggestions import Suggestion, suggestions_for
from cases.importing.validation import validate
from cases.material.answer_file import AnswerFile, CaseRow, Columns
from cases.tables.headers import names_questions
from cases.tables.problems import Unclear, listed, refuse_together
from cases.tables.table import FileTable, folded

_RECOGNISE_ALL = Columns()


@dataclass
class Reading:
    """Even when the files are refused, it has what the user needs in order to choose."""

    tables: list[dict[str, Any]] = field(default_factory=list)  # as `outline_of` gives them
    sheets: list[str] = field(default_factory=list)
    file: AnswerFile | None = None
    refusals: list[Refusal] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)  # for the first unclear table

    def result(self) -> AnswerFile:
        refuse_together(self.refusals)
        assert self.file
        return self.file


@contextmanager
def reading_files(
    paths: Sequence[Path],
    columns: Columns = _RECOGNISE_ALL,
    known: Sequence[CaseRow] = (),
    systems: Sequence[str] = (),
) -> Iterator[Reading]:
    """A ZIP's images last as long as the context. `known` and `systems` are the study's."""
    with TemporaryDirectory(prefix="annotate-") as scratch:
        yield _read(read_sources(paths, columns, Path(scratch)), columns, known, systems)


def read_answers(path: Path, columns: Columns = _RECOGNISE_ALL) -> AnswerFile:
    """One file with no images in it: its cases and answers, or a Refusal with its problems."""
    with reading_files([path], columns) as reading:
        return reading.result()


def _read(
    sources: Sources, columns: Columns, known: Sequence[CaseRow], systems: Sequence[str]
) -> Reading:
    reading = Reading(sheets=list(dict.fromkeys(sources.sheets)), refusals=sources.refusals)
    tables = [table for source in sources.found for table in source.tables]
    if tables and not reading.refusals:
        reading.refusals += check_choices(tables, columns)
    headers = Counter(folded(header) for table in tables for header in table.headers)
    company = Company(
        shared_headers=frozenset(header for header, count in headers.items() if count > 1),
        systems=tuple(systems),
        others=len(tables) + len(sources.refusals) > 1,
        questions_elsewhere=bool(known) or any(not lacks_questions(t, columns) for t in tables),
        questions_wanted=any(lacks_questions(table, columns) for table in tables),
    )
    if len(tables) > 1:
        asking = (header for t in tables if names_questions(t.name) for header in t.headers)
        company = replace(company, headers_of_questions=frozenset(asking))
    chosen_well = not reading.refusals
    mapped = [
        table for source in sources.found for table in _map(source, columns, company, reading)
    ]
    # An answers file whose questions could not be read would only echo that on every row.
    if reading.refusals:
        mapped = [table for table in mapped if chosen_well and "question" in table.layout.roles]
    if mapped:
        try:
            file = validate(mapped, known)
            reading.file = replace(file, notes=(*sources.notes, *file.notes))
        except Refusal as refusal:
            reading.refusals.append(refusal)
    return reading


def _map(source: Source, columns: Columns, company: Company, reading: Reading) -> list[Mapped]:
    mapped, refusals = [], []
    suggestions: list[Suggestion] = []
    for table in source.tables:
        choices = choices_for(table, columns)
        layout: Layout | None = None
        asks = ""
        try:
            layout = map_columns(table, choices, company)
            mapped.append(Mapped(table, layout, source.image_folders, source.scratch))
        except Refusal as refusal:
            refusals.append(refusal)
            if isinstance(refusal, Unclear):
                asks = refusal.choice
                suggestions = suggestions or suggestions_for(table, choices, refusal)
        reading.tables.append(outline_of(table, layout, choices, asks, company.systems))
    if len(source.tables) > 1 and not columns.all_sheets and (refusals or not _one_set(mapped)):
        names = [table.name for table in source.tables]
        what = "list" if source.path.suffix.lower() == ".json" else "sheet"
        cause = f"each of the {what}s {listed(names)} could hold the answers."
        cause += f" Choose one {what}, or all."
        reading.refusals.append(Unclear(f"{source.path.name}: {cause}", "sheet"))
        reading.suggestions = reading.suggestions or [{"sheet": name} for name in names]
        return []
    reading.refusals += refusals
    reading.suggestions = reading.suggestions or suggestions
    return mapped


def _one_set(sheets: Sequence[Mapped]) -> bool:
    """Whether they hold different systems' answers to the same cases, unlike a pilot and a redo."""
    systems = [name for sheet in sheets for name in _systems(sheet.table, sheet.layout)]
    first, *others = (_cases(sheet.table, sheet.layout) for sheet in sheets)
    return len(systems) == len(set(systems)) and all(first & other for other in others)


def _systems(table: FileTable, layout: Layout) -> set[str]:
    named = table.column(layout.roles.get("system", ""))
    return {folded(str(name)) for name in (*named, *layout.systems.values(), layout.system) if name}


def _cases(table: FileTable, layout: Layout) -> set[str]:
    headers = (layout.roles.get("case", ""), layout.roles.get("question", ""))
    return {folded(str(cell)) for header in headers for cell in table.column(header)}
