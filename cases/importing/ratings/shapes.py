"""The one way in for ratings and votes: files of any shape, as tables that a command can read.

A table with a rating in each row, or a column for each rater, is left as it is. The rest become
one long table, whose columns are named for their roles.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.ratings import clues, surveys
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.header_rows import HeaderFinder
from cases.importing.ratings.packed import is_packed, unpacked
from cases.importing.ratings.plans import Plan, Planner, Wanted
from cases.importing.ratings.reading import PASSED_OVER, Reading, TableReading
from cases.tables import limits
from cases.tables.cells import is_placeholder, is_summary
from cases.tables.problems import listed, quoted
from cases.tables.readers import read_tables
from cases.tables.table import Cell, FileTable, Row, Sought, folded
from cases.tables.vocabulary import spelling_key

Paths = Path | Sequence[Path]
SUMMARY_ROWS = 6
_CODE = re.compile(r"[Qq]\d+(?=\s*[:.)]\s)")
_VERSUS = re.compile(r"(?:(.+?)\s*(?::|\s[-–|]\s)\s*)?(.+?)\s+(?:vs\.?|versus)\s+(.+?)\??", re.I)


@dataclass(frozen=True)
class Shaped:
    tables: list[FileTable]  # Several only where each sheet is a question of its own.
    columns: RatingColumns  # as they apply to those
    notes: tuple[str, ...]
    sources: tuple[TableReading, ...] = ()  # of a long table that was made here

    def reading(self, own: Sequence[TableReading], counts: dict[str, int]) -> Reading:
        """`own` says how the command read `tables`."""
        return Reading(self.sources or tuple(own), counts, self.notes)


def table_reading(
    table: FileTable, roles: Mapping[str, str], each_header: str = "", **otherwise: str
) -> TableReading:
    every = {header: roles.get(header, PASSED_OVER) for header in (*table.headers, *table.spare)}
    return TableReading(table.source, every, (each_header,) if each_header else (), otherwise)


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
    return [surveys.without_trials(table) for table in read_tables(path, sought, [])]


def shaped(paths: Paths, columns: RatingColumns, wanted: Wanted) -> Shaped:
    files = [paths] if isinstance(paths, Path) else list(paths)
    if not files or len({path.resolve() for path in files}) < len(files):
        raise Refusal("Give each file once.")
    columns.check()
    found = [tables_in(path, columns, wanted) for path in files]
    _check_ignored([table for own in found for table in own], columns)
    books = [[_less(table, columns.ignore) for table in own] for own in found]
    tables = [table for own in books for table in own]
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    as_it_is = Shaped(tables, columns, notes)
    if len(files) == 1 and any(map(wanted.is_ready, tables)):
        return as_it_is

    planners = [[Planner(table, columns, wanted) for table in own] for own in books]
    names = _names(files)
    each_file = columns.each_file or _each_file(planners, names, wanted)
    each_sheet = columns.each_sheet or _each_sheet(planners, each_file, columns, wanted)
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
    stand_alone = len(tables) == 1 or (each_sheet == "question" and wanted.item == "item")
    is_told = columns.each_file or (columns.each_sheet and len(tables) == 1)
    if len(files) == 1 and stand_alone and not is_told and all(plan.is_plain for plan in plans):
        return as_it_is
    return _long(_one_wording(plans), columns, wanted, notes)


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


def _one_wording(plans: list[Plan]) -> list[Plan]:
    """In their own files, raters may head one question "Q1" and "Q1: Is it safe?"."""
    if len(plans) < 2 or not all("rater" in plan.named for plan in plans):
        return plans
    if all(len(plan.rated) == 1 and plan.each_header in ((), ("question",)) for plan in plans):
        headers = [header for plan in plans for header in plan.rated]
        if len({*headers}) > 1 and len({*filter(None, map(clues.asked, headers))}) < 2:
            return [replace(p, rated=dict.fromkeys(p.rated, ()), each_header=()) for p in plans]
    first: dict[str, tuple[str, ...]] = {}

    def worded(plan: Plan) -> Plan:
        keys = [spelling_key(code[0] if (code := _CODE.match(h)) else h) for h in plan.rated]
        if plan.each_header != ("question",) or len({*keys}) < len(keys):
            return plan
        rated = zip(keys, plan.rated, strict=True)
        return replace(plan, rated={h: first.setdefault(key, (h,)) for key, h in rated})

    return [*map(worded, plans)]


def _long(
    plans: list[Plan], columns: RatingColumns, wanted: Wanted, notes: tuple[str, ...]
) -> Shaped:
    if sum(len(row.cells) for plan in plans for row in plan.table.rows) > limits.CELLS:
        raise Refusal(f"Together, the tables are over the limit of {limits.CELLS:,} cells.")
    rows = [row for plan in plans for row in _rows(plan, wanted, several=len(plans) > 1)]
    sources = [plan.table.source for plan in plans]
    source = sources[0] if len(plans) == 1 else f"{sources[0]} and {len(plans) - 1:,} more"
    if not rows:
        raise Refusal(f"{source}: there are no {wanted.what}.")
    given = (role for plan in plans for role in plan.ids)
    headers = dict.fromkeys([*given, *(role for row in rows for role in row.cells)])
    asked = {str(row.cells.get("question")) for row in rows} if wanted.questions else set()
    if len(asked) == 1 and spelling_key(asked.pop()) not in wanted.question_keys:
        headers.pop("question", None)  # The form's only question, in other words.
    item = tuple(sorted(role for role in headers if role.startswith("item")))
    named = {role: role for role in headers if role not in item}
    if wanted.item == "item":
        if named.pop("system", None):
            named = {"case": item[0]} | named if len(item) == 1 else named
            item = (*(item or ["case"] * ("case" in headers)), "system")
        is_within = "item" not in item or any("item" in plan.each_header for plan in plans)
        if item and "case" in headers and "case" not in item and is_within:
            item = ("case", *item)
    table = FileTable(source, tuple(headers), rows)
    chosen = RatingColumns(item, named=named, names_as_spelt=columns.names_as_spelt)
    return Shaped([table], chosen, notes, tuple(_reading(plan, wanted) for plan in plans))


def _rows(plan: Plan, wanted: Wanted, several: bool) -> Iterator[Row]:
    table = plan.table
    own_name = {"item": wanted.item, "question": wanted.question}
    everywhere = {own_name.get(role, role): name for role, (_, name) in plan.named.items()}
    said = {
        header: _with_systems(
            {own_name.get(r, r): part for r, part in zip(plan.each_header, parts, strict=True)},
            wanted,
        )
        for header, parts in plan.rated.items()
    }
    packed = _is_packed(plan)
    boxes = {header for header in said if surveys.is_checkbox(header)}
    before = f"{table.source}, " * several
    _check_for_summaries(plan)
    for row in table.rows:
        filled = [header for header in said if header in row.cells]
        # REDCap writes 0 for the boxes of a form that nobody has filled in.
        if len(boxes) < len(said) and all(h in boxes and row.cells[h] == "0" for h in filled):
            continue
        ids = {role: row.cells[h] for role, h in plan.ids.items() if h in row.cells}
        if plan.each_row:
            ids[plan.each_row] = before * (plan.each_row == "rater" or not plan.named) + row.place
        ids = _merged(everywhere, ids, wanted)
        for header in filled:
            place = (
                f"{before}{row.place}, column {quoted(header)}"
                if said[header]
                else before + row.place
            )
            cells, cell = _merged(ids, said[header], wanted), row.cells[header]
            if not packed or is_placeholder(str(cell)):
                if not packed:
                    cells[wanted.value] = cell
                    yield Row(place, cells)
                continue
            if not (pairs := unpacked(str(cell), least=1)):
                raise Refusal(
                    f"{table.source}, {row.place}, column {quoted(header)}: other cells hold "
                    f'several ratings, as in "Accuracy: 4; Clarity: 5", but {quoted(str(cell))} '
                    "does not. Write it as they are."
                )
            for question, value in pairs:
                yield Row(
                    place, _merged(cells, {wanted.question: question, wanted.value: value}, wanted)
                )


def _check_for_summaries(plan: Plan) -> None:
    """A row of totals would pass for one more item or rater."""
    table = plan.table
    for row, header in product(table.rows[-SUMMARY_ROWS:], plan.ids.values()):
        label = str(row.cells.get(header, ""))
        if is_summary(label) and table.column(header).count(label) == 1:
            raise Refusal(
                f"{table.source}, {row.place}: {quoted(label)} looks like a summary. "
                "Remove the row."
            )


def _is_packed(plan: Plan) -> bool:
    rows = plan.table.rows[:: len(plan.table.rows) // 200 + 1]
    cells = [str(row.cells[h]) for row in rows for h in plan.rated if h in row.cells]
    return 2 * sum(map(is_packed, cells)) > len(cells)


def _merged(
    outer: Mapping[str, Cell], inner: Mapping[str, Cell], wanted: Wanted
) -> dict[str, Cell]:
    """A sheet and a header may each name a part of the question, or of the item."""
    both = {**outer, **inner}
    if len(both) < len(outer) + len(inner):
        for role in outer.keys() & inner.keys() - {"rater"}:
            both[role] = f"{outer[role]}: {inner[role]}"
    return both


def _with_systems(said: dict[str, str], wanted: Wanted) -> dict[str, str]:
    """A column of votes may be headed "Case 1: Aster vs Birch"."""
    if "system_a" in wanted.vocabulary.roles:
        for role, text in said.items():
            if role != "rater" and (pair := _VERSUS.fullmatch(text)):
                rest = {r: part for r, part in said.items() if r != role}
                rest |= {role: pair[1] or text} if pair[1] or role == wanted.item else {}
                return rest | {"system_a": pair[2], "system_b": pair[3]}
    return said


def _reading(plan: Plan, wanted: Wanted) -> TableReading:
    roles = {header: role.partition(" ")[0] for role, header in plan.ids.items()}
    otherwise = {role: f"the {what}’s name" for role, (what, _) in plan.named.items()}
    otherwise |= {plan.each_row: "each row"} if plan.each_row else {}
    otherwise |= {"question": "each label inside a cell"} if _is_packed(plan) else {}
    found = table_reading(plan.table, roles | dict.fromkeys(plan.rated, "rating"), **otherwise)
    return replace(found, each_header=plan.each_header)
