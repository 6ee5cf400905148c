"""Makes one row of headers out of what stands above the ratings."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.ratings.clues import is_one_rater, numbered_raters
from cases.importing.ratings.surveys import is_survey, respondent_columns
from cases.tables.readers.grid import HEADER_WITHIN, GridRow
from cases.tables.table import folded, tidy_name
from cases.tables.vocabulary import spelling_key

JOINT = " | "
_QUALTRICS_NAME = re.compile(r"(\d+_)?Q(ID)?\d[\w.#]*")
_TOLD_APART = re.compile(r"(?<=[^\d\s_])\.?\d{1,3}$")  # by Microsoft Forms, or by pandas
_LETTER = re.compile(r"[^\W\d]")
_RATED = ("score", "rating", "grade")
_MOST_ROWS = 3


@dataclass(frozen=True)
class HeaderFinder:
    known: Callable[[Sequence[str]], int]  # how many of the cells are known or chosen headers
    chosen: frozenset[str]  # the headers that the user named, folded
    span: str = ""  # "2", or "2-3"

    def __call__(self, rows: list[GridRow]) -> tuple[list[GridRow], list[str]]:
        notes = []
        if not self.span and self._lies_on_its_side(rows):
            rows = _turned(rows)
            notes.append("Turned the table, whose headers are in its first column.")
        top, bottom = self._as_chosen(rows) if self.span else self._found(rows)
        names = self._joined(rows[top : bottom + 1])
        if not self.span and (labels := _label_rows(rows[top : top + 3])):
            names, bottom = self._labelled(rows[top].cells, rows[top + 1].cells), top + labels
        elif not self.span and (divided := _divided(rows[top : top + 2])):
            names, bottom = divided, top + 1
        if is_survey(names):
            names = self._numbered(names)
        if top:
            notes.append(f"Passed over {counted(top, 'row')} above the header.")
        if bottom > top:
            notes.append(f"The header runs from {rows[top].place} to {rows[bottom].place}.")
        return [GridRow(rows[top].place, names), *rows[bottom + 1 :]], notes

    def _fit(self, cells: Sequence[str]) -> int:
        """One "Rater 1" is as likely to begin a row of ratings."""
        return self.known(cells) + len({*numbered_raters(cells)})

    def _lies_on_its_side(self, rows: list[GridRow]) -> bool:
        if len(rows) > HEADER_WITHIN:
            return False
        first = [row.cells[0] for row in rows]
        best = max(self._fit(row.cells) for row in rows)
        is_distinct = len({*first}) == len(first) and len({len(row.cells) for row in rows}) == 1
        return (
            is_distinct
            and all(any(row.cells[1:]) for row in rows)
            and best < 2 <= self.known(first)
        )

    def _as_chosen(self, rows: list[GridRow]) -> tuple[int, int]:
        if not (ends := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", self.span)):
            raise Refusal("--header-rows takes a row’s number or a range, such as 2 or 2-3.")
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
        within = [at for at, row in enumerate(rows) if int(row.place.split()[1]) in span]
        if not within:
            raise Refusal(f"--header-rows names {self.span}, but nothing is written there.")
        return within[0], within[-1]

    def _found(self, rows: list[GridRow]) -> tuple[int, int]:
        head = [row.cells for row in rows[:HEADER_WITHIN]]
        for at, cells in enumerate(head[2:]):
            if _are_import_ids(cells):
                return at, at
        fits = [(self._fit(cells), sum(map(bool, cells))) for cells in head]
        best, fullest = max(fits)
        # A header may lack the name of its first column, so the fullest row need not be it.
        least = (best, fullest if best else max(fullest - 1, min(fullest, 2)))
        top = bottom = next(at for at, fit in enumerate(fits) if fit >= least)
        for _ in range(_MOST_ROWS - 1):
            here = _clashes(self._joined(rows[top : bottom + 1]))
            if bottom + 2 < len(head) and self._continues(
                head[bottom], head[bottom + 1], bottom > top
            ):
                bottom += 1
            elif top and _clashes(self._joined(rows[top - 1 : bottom + 1])) < here:
                if sum(map(bool, head[top - 1])) < 2:
                    break  # a title
                top -= 1
        return top, bottom

    def _continues(self, upper: list[str], lower: list[str], is_third: bool) -> bool:
        """True where `lower` divides the columns of `upper`, and so names no item or rater."""
        is_named = self.known(lower[:1])  # pandas names each row of headers, and then the items.
        if is_third and is_named and not any(lower[1:]):
            return True
        if upper == lower or (lower[0] and upper[0] and lower[0] != upper[0] and not is_named):
            return False
        pairs = [*zip(upper[1:], lower[1:], strict=False)]
        is_merged = any(below and not above for above, below in pairs) or _clashes(upper)
        worded = [below for _, below in pairs if below]
        return bool(is_merged and _clashes(worded) and all(map(_LETTER.search, worded)))

    def _joined(self, rows: list[GridRow]) -> list[str]:
        """A merged cell has its text at its left end, and counts for the columns under it."""
        if len(rows) == 1:
            return rows[0].cells
        columns = [*zip_longest(*(row.cells for row in rows), fillvalue="")]
        lowest = Counter(column[-1] for column in columns)
        names, above = [], [""] * (len(rows) - 1)
        for *bands, last in columns:
            if (begun := next((at for at, text in enumerate(bands) if text), None)) is not None:
                above[begun:] = bands[begun:]
            if not last and not any(bands):
                names.append("")
            elif lowest[last] == 1 and self.known([last]) and not is_one_rater(last):
                names.append(last)
            else:
                names.append(JOINT.join(dict.fromkeys(filter(None, [*above, last]))))
        return names

    def _labelled(self, names: list[str], labels: list[str]) -> list[str]:
        """Only a question's wording says what Q3_2 is about."""
        return [
            label
            if label and _QUALTRICS_NAME.fullmatch(name) and folded(name) not in self.chosen
            else name
            for name, label in zip_longest(names, labels, fillvalue="")
        ]

    def _numbered(self, names: list[str]) -> list[str]:
        """A form that asks the same of each answer repeats its headers, or has them numbered."""
        given = {*names} - {*respondent_columns(names)}
        stems = (_TOLD_APART.sub("", name) for name in names)
        names = [
            stem if stem in given and folded(name) not in self.chosen else name
            for name, stem in zip(names, stems, strict=True)
        ]
        counts, seen = Counter(map(folded, names)), Counter[str]()
        numbered = []
        for name in names:
            seen[key := folded(name)] += 1
            repeats = name and counts[key] > 1 and (key in _RATED or not self.known([name]))
            numbered.append(f"{tidy_name(name)}{JOINT}item {seen[key]}" if repeats else name)
        return numbered


def _turned(rows: list[GridRow]) -> list[GridRow]:
    columns = zip(*(row.cells for row in rows), strict=True)
    return [GridRow(f"column {n}", [*cells]) for n, cells in enumerate(columns, 1) if any(cells)]


def _are_import_ids(cells: list[str]) -> bool:
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells)


def _label_rows(rows: list[GridRow]) -> int:
    """How many rows Qualtrics wrote under the names: its workbooks have no row of import ids."""
    if len(rows) == 3 and _are_import_ids(rows[2].cells):
        return 2
    pairs = zip(rows[0].cells, rows[1].cells, strict=False) if rows[1:] else ()
    return int(any(is_survey([a]) and spelling_key(a) == spelling_key(b) for a, b in pairs))


def _divided(rows: list[GridRow]) -> list[str]:
    """SurveyMonkey's second row has a grid's rows, and "Response" under any other question."""
    if len(rows) < 2 or rows[1].cells[0] or "collectorid" not in map(spelling_key, rows[0].cells):
        return []
    names, question = [], ""
    for above, below in zip_longest(rows[0].cells, rows[1].cells, fillvalue=""):
        question = above or question
        is_whole = below in ("", "Response", "Open-Ended Response")
        names.append(above if is_whole else f"{question}{JOINT}{below}")
    return names


def _clashes(names: list[str]) -> int:
    filled = [folded(name) for name in names if name]
    return len(filled) - len({*filled})
