"""The one way in for ratings and votes: files of any shape, as tables that a command can read.

A table with a rating in each row, or a column for each rater, is left as it is. The rest become
one long table, whose columns are named for their roles.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.ratings import clues, doubts, odd_rows, surveys
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.header_rows import HeaderFinder
from cases.importing.ratings.identifiers import Wanted
from cases.importing.ratings.long_table import long_table, one_wording, plan_reading
from cases.importing.ratings.misspellings import respelt
from cases.importing.ratings.plans import Plan, Planner
from cases.importing.ratings.reading import Reading, TableReading
from cases.tables.problems import listed, quoted
from cases.tables.readers import read_tables
from cases.tables.table import FileTable, Sought, folded
from cases.tables.vocabulary import spelling_key

Paths = Path | Sequence[Path]
_NO_RATER = re.compile(
    r"(summary|resumen|resumo|result|total|mean|average|consensus|final|combined|merged|instruc"
    r"|readme|codebook|legend|guide|template|adjudicat)\w*|key|all"
)
_kept: ContextVar[dict[object, list[FileTable]]] = ContextVar("tables that were read")


@dataclass(frozen=True)
class Shaped:
    tables: list[FileTable]  # Several only where each sheet is a question of its own.
    columns: RatingColumns  # as they apply to those
    notes: tuple[str, ...]
    sources: tuple[TableReading, ...] = ()  # of a long table that was made here

    def reading(self, own: Sequence[TableReading], counts: dict[str, int]) -> Reading:
        """`own` says how the command read `tables`."""
        return Reading(self.sources or tuple(own), counts, self.notes)


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside, a file's tables are kept for whoever seeks them again in the same way."""
    before = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(before)


def tables_in(path: Path, columns: RatingColumns, wanted: Wanted) -> list[FileTable]:
    """A file's tables under one row of headers, before any column has a role."""
    named = (*columns.chosen_headers, *wanted.questions)

    def known(cells: Sequence[str]) -> int:
        marks = sum(surveys.is_survey([cell]) for cell in cells)
        return wanted.vocabulary.likeness(cells, named) + marks

    def likeness(cells: Sequence[str]) -> int:
        return known(cells) + len(clues.numbered_raters(cells))

    finder = HeaderFinder(known, frozenset(map(folded, named)), columns.header_rows)
    sought = Sought(wanted.what, likeness, "", columns.sheet, headed=finder)
    kept = _kept.get({})
    way = path, wanted.what, frozenset(named), columns.header_rows, columns.sheet
    if way not in kept:
        tables = read_tables(path, sought, [])
        kept[way] = [surveys.with_entrants(surveys.without_trials(table)) for table in tables]
    return kept[way]


def shaped(paths: Paths, columns: RatingColumns, wanted: Wanted) -> Shaped:
    files = [paths] if isinstance(paths, Path) else list(paths)
    if not files or len({path.resolve() for path in files}) < len(files):
        raise Refusal("Give each file once.")
    columns.check()
    found = [tables_in(path, columns, wanted) for path in files]
    _check_ignored([table for own in found for table in own], columns)
    found = [_without_front_matter(own, columns) for own in found]
    odd_rows.check_skipped(whole := [table for own in found for table in own], columns)
    found = [[odd_rows.only_ratings(t, columns, len(whole) == 1) for t in own] for own in found]
    books = [[respelt(_less(t, columns.ignore), columns.respell) for t in own] for own in found]
    tables = [table for own in books for table in own]
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    as_it_is = Shaped(tables, columns, notes)
    if len(files) == 1 and any(map(wanted.is_ready, tables)):
        return as_it_is

    planners = [[Planner(table, columns, wanted) for table in own] for own in books]
    names = _names(files)
    each_file = columns.each_file or _each_file(planners, names, wanted)
    each_sheet = columns.each_sheet or _each_sheet(planners, each_file, columns, wanted)
    if each_sheet == "rater":
        every = [planner.table.name for own in planners for planner in own]
        if others := [name for name in every if _NO_RATER.fullmatch(spelling_key(name))]:
            notes += (f"Sheets not read, as they are no rater’s: {listed(others)}.",)
            planners = [[p for p in own if p.table.name not in others] for own in planners]
    plans: list[Plan] = []
    for name, own in zip(names, planners, strict=True):
        for planner in own:
            named = {each_sheet: ("sheet", planner.table.name), each_file: ("file", name)}
            named = {r: what for r, what in named.items() if r not in ("", "part") and what[1]}
            if (plan := planner.plan([*named])) is None:
                if len(tables) == 1 or (len(files) == 1 and each_sheet == "question"):
                    return as_it_is  # The command says what it lacks.
                raise Refusal(
                    f"{planner.table.source}: no column was recognised as ratings. Name them with "
                    f"--rating-columns. The columns are {listed(planner.table.headers)}."
                )
            plans.append(replace(plan, named=named))
    if wanted.value == "value":  # A model's votes on other systems are nothing unusual.
        doubts.ask_if_raters_are_systems(plans, columns)
    for plan in plans:
        doubts.ask_about_summaries(plan, columns)
        doubts.check_units(plan)
    stand_alone = len(tables) == 1 or (each_sheet == "question" and wanted.item == "item")
    is_told = columns.each_file or (columns.each_sheet and len(tables) == 1)
    if len(files) == 1 and stand_alone and not is_told and all(plan.is_plain for plan in plans):
        return as_it_is
    table, chosen = long_table(plans := one_wording(plans), wanted)
    chosen = replace(chosen, names_as_spelt=columns.names_as_spelt, respell=columns.respell)
    return Shaped([table], chosen, notes, tuple(map(plan_reading, plans)))


def _without_front_matter(sheets: list[FileTable], columns: RatingColumns) -> list[FileTable]:
    """A sheet of instructions need not have the columns that the user has named."""
    chosen = {*map(folded, columns.chosen_headers)} - {*map(folded, columns.ignore)}
    aside = [
        sheet.name
        for sheet in sheets
        if _NO_RATER.fullmatch(spelling_key(sheet.name)) and chosen - {*map(folded, sheet.headers)}
    ]
    if not aside or not (kept := [sheet for sheet in sheets if sheet.name not in aside]):
        return sheets
    note = f"Sheets not read, as they lack the columns that were named: {listed(aside)}."
    return [replace(sheet, notes=(*sheet.notes, note)) for sheet in kept]


def _check_ignored(tables: list[FileTable], columns: RatingColumns) -> None:
    there = {folded(header) for table in tables for header in table.headers}
    if unknown := [name for name in columns.ignore if folded(name) not in there]:
        raise Refusal(
            f"{tables[0].source}: --ignore names {quoted(unknown[0])}, but there is no such "
            f"column. The columns are {listed(tables[0].headers)}."
        )


def _less(table: FileTable, ignored: Sequence[str]) -> FileTable:
    spare = tuple(header for header in table.headers if folded(header) in map(folded, ignored))
    return replace(table, headers=tuple(h for h in table.headers if h not in spare), spare=spare)


def _names(files: list[Path]) -> list[str]:
    """What tells the files apart: their names or, failing that, their folders'."""
    choices = ([p.stem for p in files], [p.resolve().parent.name for p in files])
    distinct = (names for names in choices if len({*map(folded, names)}) == len(files))
    return next(distinct, [str(path) for path in files])


def _each_file(planners: list[list[Planner]], names: list[str], wanted: Wanted) -> str:
    if len(names) == 1:
        return ""
    look = clues.looks_like(names, wanted.question_keys)
    if all(planner.has_raters for own in planners for planner in own):
        return look if look in ("question", "system") and _differ(names, look) else "part"
    is_question = look == "question" and _differ(names, look)
    return look if is_question and not clues.are_questions(planners[0][0].candidates) else "rater"


def _differ(names: list[str], look: str) -> bool:
    """Not "validation_ana" and "validation_bo", nor "gpt_batch1" and "gpt_batch2"."""
    shared = set.intersection(*({*re.split(r"[\s_]+", folded(name))} for name in names))
    own = [" ".join(w for w in re.split(r"[\s_]+", folded(n)) if w not in shared) for n in names]
    return clues.looks_like(own) == look or not shared


def _each_sheet(
    planners: list[list[Planner]], each_file: str, columns: RatingColumns, wanted: Wanted
) -> str:
    sheets = max(planners, key=len)
    if len(sheets) == 1:
        return ""
    names = [planner.table.name for planner in sheets]
    look = clues.looks_like(names, wanted.question_keys)
    if look == "item" and all("rater" in p.ids and not p.has_item for p in sheets):
        return look
    if all(
        "rater" in p.ids and len({*map(str, p.table.column(p.ids["rater"]))}) == 1 for p in sheets
    ):
        return "part" if look != "question" else look
    if each_file == "rater" or all(planner.has_raters for planner in sheets):
        if look == "question" or (wanted.item == "item" and not each_file):
            return "question"
        if look == "system" and wanted.value == "value":
            return look
        roles = ["part", "question", *["system"] * (wanted.value == "value")]
    elif look in ("rater", "question"):
        return look
    elif all(
        not p.candidates[1:] or clues.are_questions(p.candidates) or p.has_value for p in sheets
    ):
        return "rater"
    else:
        roles = ["rater", "question"]
    worded = {"part": "part of one table"}
    raise Ask(
        f"{sheets[0].table.source.partition(', sheet')[0]}: each of the sheets {listed(names)} "
        f"could hold the {wanted.what}. Name one with --sheet.",
        *(Offer(f"If each is a {worded.get(role, role)}", {"each_sheet": role}) for role in roles),
    )
