"""From the files that were given to their tables: unpacked, and read by format and sheet."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from annotate.errors import Refusal
from cases.importing import formats
from cases.importing.formats.exchanges import NothingAnswered, with_its_system
from cases.importing.formats.promptfoo_sheet import without_grades
from cases.importing.instructions import with_whole_questions
from cases.material.answer_file import Columns
from cases.tables import limits
from cases.tables.archives import Budget, unpack
from cases.tables.headers import header_likeness, names_questions
from cases.tables.margins import with_units, without_margins
from cases.tables.problems import Unclear, listed
from cases.tables.readers import READERS, check_file, checked, is_workbook, read_tables
from cases.tables.table import FileTable, Sought

SUFFIXES = (*READERS, ".eval", ".zip")
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_TABLES_IN_A_ZIP = set(SUFFIXES) - {".zip", ".txt"}  # A text file there is a read-me.


@dataclass(frozen=True)
class Source:
    path: Path
    tables: list[FileTable]  # Several are the sheets of a workbook.
    image_folders: tuple[Path, ...]
    scratch: Path


@dataclass
class Sources:
    found: list[Source] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)  # the visible ones, of every workbook
    notes: list[str] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


def read_sources(paths: Sequence[Path], columns: Columns, scratch: Path) -> Sources:
    sources, budget = Sources(), Budget()
    files, unpacked = _files_in(paths, scratch, sources, budget)
    folders = folder_names(files, set(paths))
    for path in files:
        try:
            tables = _tables(path, columns, sources.sheets, budget)
        except Refusal as refusal:
            if isinstance(refusal, NothingAnswered) and len(files) > 1:
                sources.notes.append(str(refusal))
            else:
                sources.refusals.append(refusal)
            continue
        name = folders.get(path, path.stem)
        tables = [with_whole_questions(without_grades(t), columns) for t in tables]
        tables = [replace(t, name=t.name if len(tables) > 1 else name) for t in tables]
        if path in folders:
            tables = [replace(table, source=f"{name}/{table.source}") for table in tables]
        if tables:
            sources.found.append(Source(path, tables, (path.parent, *unpacked), scratch))
    every = [table for source in sources.found for table in source.tables]
    for source in sources.found if not columns.system_name else ():
        try:
            source.tables[:] = [with_its_system(table, every) for table in source.tables]
        except Refusal as refusal:
            sources.refusals.append(refusal)
    if columns.sheet and files and not (sources.sheets or any(map(is_workbook, files))):
        cause = f"{files[0].name}: only a workbook has sheets. Choose no sheet."
        sources.refusals.insert(0, Unclear(cause, "sheet"))
    if not (sources.found or sources.refusals):
        names = ", ".join(path.name for path in paths[:5])
        sources.refusals.append(Refusal(f"{names}: there is no table of questions or answers."))
    return sources


def _files_in(
    paths: Sequence[Path], scratch: Path, sources: Sources, budget: Budget
) -> tuple[list[Path], list[Path]]:
    """The files to read, and the folders in which a ZIP's images may be."""
    files, folders = [], []
    for number, path in enumerate(dict.fromkeys(paths)):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            continue
        if path.suffix.lower() != ".zip":
            files.append(path)
            continue
        root = scratch / str(number) / path.stem
        try:
            check_file(path, SUFFIXES, "answers")
            budget.spend(path)
            members = unpack(path, root)
        except Refusal as refusal:
            sources.refusals.append(refusal)
            continue
        files += [member for member in members if member.suffix.lower() in _TABLES_IN_A_ZIP]
        tops = {root / member.relative_to(root).parts[0] for member in members}
        folders += [root, *tops] if len(tops) == 1 else [root]
        read = {*_TABLES_IN_A_ZIP, *IMAGE_SUFFIXES}
        if others := [member.name for member in members if member.suffix.lower() not in read]:
            sources.notes.append(f"Not read, in {path.name}: {listed(others)}.")
    if len(files) > limits.FILES:
        sources.refusals.append(Refusal(f"The limit is {limits.FILES:,} tables at a time."))
        return [], []
    return files, folders


def _tables(path: Path, columns: Columns, sheets: list[str], budget: Budget) -> list[FileTable]:
    check_file(path, SUFFIXES, "answers")
    if is_workbook(path) or path.suffix.lower() == ".eval":
        budget.spend(path)
    likeness = partial(header_likeness, columns=columns)
    sought = Sought("answers", likeness, "Choose a sheet.", header_row=columns.header_row)
    if path.suffix.lower() in formats.SUFFIXES:
        return [checked(table, sought) for table in formats.read_format(path, columns, sheets)]
    sought = replace(sought, sheet=columns.sheet if is_workbook(path) else None)
    return [with_units(without_margins(table)) for table in read_tables(path, sought, sheets)]


def folder_names(files: Sequence[Path], given: Collection[Path]) -> dict[Path, str]:
    """Once a file name recurs in two folders, folders are systems. `given` came in no ZIP."""
    folders = {path: path.absolute().parent for path in files}
    if len({folders[path] for path in files if path in given}) == 1:
        # That is only where they happen to lie, such as an upload's temporary folder.
        folders = {path: folder for path, folder in folders.items() if path not in given}
    places = {(path.stem.casefold(), folder) for path, folder in folders.items()}
    spread = Counter(stem for stem, _ in places)
    of_systems = {folder for stem, folder in places if spread[stem] > 1}
    if not of_systems:
        return {}
    above = {parent for folder in of_systems for parent in folder.parents} - of_systems
    return {
        path: folder.name
        for path, folder in folders.items()
        if spread[path.stem.casefold()] > 1 or not (folder in above or names_questions(path.stem))
    }
