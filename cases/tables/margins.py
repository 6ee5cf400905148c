"""Finds the rows that a spreadsheet keeps around its data: units above it, and totals below."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

from cases.tables.cells import is_placeholder, plain_number
from cases.tables.problems import quoted
from cases.tables.table import FileTable, Row, is_error, tidy_name

_FOOT = 12  # rows
_LABEL = 60  # characters
_NAMED = 8
_SAMPLE = 200
_OF_WHAT = r"( (costs?|prices?|scores?|ratings?|points|general|geral|(of|per) .*|\(.*\)))? ?:?"
_SUMMARY = re.compile(
    r"((grand |sub-? ?|overall |column )?(totals?|sum|mean|average|avg\.?|median)|totale?s?"
    rf"|promedio|mediana|moyenne|mittelwert|summe|gesamt|mean ?[±+/(-]+ ?sd\)?){_OF_WHAT}",
    re.IGNORECASE,
)
# These are also people, drugs and tests. Excel's subtotals are labelled "Aster Average".
_PERHAPS_SUMMARY = re.compile(
    r"(su?ma|soma|m[eé]dia|min(imum)?|max(imum)?|mode|range|n|count|all|overall|s\.?d\.?|sem?|iqr"
    r"|st(an)?d(ard)?\.? ?(dev(iation)?)?|stdev|variance|%.*|percent.*|.*(agreement|kappa|alpha)"
    rf"|icc|.+ (total|average|mean|count)){_OF_WHAT}",
    re.IGNORECASE,
)
_MARKED = re.compile(r"(n |no\.? |number )?(correct|accuracy|score|marks?):?", re.IGNORECASE)
_FIGURE = re.compile(
    r"(?:R?\$|[€£])? ?(-?\d[\d.,]{0,30}) ?(?:[%€]|[A-Z]{3}|[±/] ?[\d.,]+|\([\d.,]+%?\))?"
)
_UNIT = re.compile(
    r"[%‰$€£]|R\$|USD|EUR|GBP|BRL|°[CF]|mmHg|bpm|I?U|[kmµμn]?g|[mdf]?[lL]|[cm]?m|m?s|sec|min|h"
    r"|(?i:(second|minute|hour|day|week|month|year|yr|word|token|item)s)"
    r"|(?:[a-zA-Zµμ]{0,5}|[x×]?10\^?[\d³⁶⁹]+)/(?:[mdµμ]?[lL]|min|kg|h|m[2²]|mm[3³]|day)"
)
_SCALE = re.compile(r"points?|pts|score|n|\d+ ?(?:[-–]|to) ?\d+|y(es)?/no?", re.IGNORECASE)
_UNITS = re.compile(r"units?:?|scale:?|unidade?s?:?", re.IGNORECASE)


class Margin(NamedTuple):
    row: Row
    kind: str  # "units" or "summary"
    is_sure: bool

    @property
    def label(self) -> str:
        """Its first cell, if that is a name."""
        first = _first(self.row)
        return first if self.kind == "summary" and _figure(first) is None else ""


def is_summary(text: str) -> bool:
    """True of "Total" and "Grand total:", not of "Total bilirubin"."""
    return bool(_SUMMARY.fullmatch(tidy_name(text)))


def without_margins(table: FileTable) -> FileTable:
    """For a table in which nothing can be called "Total": no question, person or test is."""
    sure = [m for m in margins(table) if m.is_sure or (is_summary(m.label) and _is_bare(m.row))]
    return without(table, sure)


def without(table: FileTable, left_out: Sequence[Margin]) -> FileTable:
    if not left_out:
        return table
    gone, notes, units = {id(margin.row) for margin in left_out}, [], {}
    for row in (margin.row for margin in left_out if margin.kind == "units"):
        bare = {header: str(cell).strip("()[]") for header, cell in row.cells.items()}
        units = {header: unit for header, unit in bare.items() if _UNIT.fullmatch(unit)}
        notes.append(f"Passed over {row.place}, as units under the header.")
    if summaries := [margin for margin in left_out if margin.kind == "summary"]:
        notes.append(f"Passed over {in_words(summaries)}, as totals or other summaries.")
    rows = [row for row in table.rows if id(row) not in gone]
    return replace(table, rows=rows, notes=(*table.notes, *notes), units=units)


def with_units(table: FileTable) -> FileTable:
    """Each number with its column's unit, as a workbook's format would show it."""

    def worded(row: Row) -> Row:
        own = ((h, str(row.cells.get(h, "")), unit) for h, unit in table.units.items())
        shown = {h: f"{cell} {unit}" for h, cell, unit in own if cell[-1:].isdigit()}
        return Row(row.place, row.cells | shown)

    return replace(table, rows=[*map(worded, table.rows)]) if table.units else table


def in_words(found: Sequence[Margin]) -> str:
    named = (m.row.place + f" ({quoted(m.label)})" * bool(m.label) for m in found[:_NAMED])
    return ", ".join(named) + f" and {len(found) - _NAMED:,} more" * (len(found) > _NAMED)


def margins(table: FileTable) -> list[Margin]:
    if len(table.rows) < 2:
        return []
    units = [*_units(table)]
    rows = table.rows[len(units) :]
    end = len(rows)
    while end > max(1, len(rows) - _FOOT) and _may_be_foot(rows[end - 1]):
        end -= 1
    labels = Counter(map(_first, rows))
    telling = {text for text in labels if not text[-1:].isdigit() and _is_labelled(text)}
    inner = [row for row in rows[:end] if _first(row) in telling] if telling else []
    body = _Body(table, [r for r in rows[:end] if not inner or _first(r) not in telling])
    found = []
    for row in inner:
        is_sure = _is_bare(row) and body.has_no_place_for(row)
        if is_sure or (_is_bare(row) and is_summary(_first(row))):
            found.append(Margin(row, "summary", is_sure))
    for row in inner if len(found) < len(inner) else ():
        if not is_summary(_first(row)):
            body.add(row)
    return [*units, *found, *_foot(rows[end:], body, labels)]


class _Body:
    """The rows of data, against which another is judged. A column is gone through only once."""

    def __init__(self, table: FileTable, rows: list[Row]) -> None:
        self.rows, self.headers = rows, table.headers
        self._cells: dict[str, Counter[str]] = {}
        self._figures: dict[str, list[float]] = {}

    def add(self, row: Row) -> None:
        self.rows.append(row)
        for header, cells in self._cells.items():
            cells[cell := str(row.cells.get(header, ""))] += 1
            if header in self._figures and (figure := _figure(cell)) is not None:
                self._figures[header].append(figure)

    def cells(self, header: str) -> Counter[str]:
        if header not in self._cells:
            self._cells[header] = Counter(str(row.cells.get(header, "")) for row in self.rows)
        return self._cells[header]

    def figures(self, header: str) -> list[float]:
        if header not in self._figures:
            read = ((_figure(cell), times) for cell, times in self.cells(header).items())
            self._figures[header] = [n for n, times in read if n is not None for _ in range(times)]
        return self._figures[header]

    def holds_numbers(self, header: str) -> bool:
        start = [*islice(filterfalse(_is_blank, self.cells(header)), _SAMPLE)]
        return 2 * sum(_figure(cell) is not None for cell in start) > len(start)

    def lacking(self, row: Row) -> list[str]:
        """The columns that the row alone leaves empty."""
        return [h for h in self.headers if h not in row.cells and not self.cells(h)[""]]

    def is_nameless(self, row: Row) -> bool:
        """Before its figures, every other row has words or an id."""
        before = {*takewhile(lambda header: header not in row.cells, self.headers)}
        return bool(before) and any(
            not self.holds_numbers(header) or len(self.cells(header)) == len(self.rows)
            for header in before.intersection(self.lacking(row))
        )

    def has_no_place_for(self, row: Row) -> bool:
        """Its label stands among numbered ids, or it has no words where every other row has."""
        header, label = next(iter(row.cells)), _first(row)
        if not self.rows:
            return False
        if not is_summary(label):
            group, _, last = label.rpartition(" ")
            is_subtotal = is_summary(last) and self.cells(header)[group] and self.lacking(row)
            return bool(_figures_in(row) and (is_subtotal or self.holds_numbers(header)))
        ids = islice(filter(None, self.cells(header)), _SAMPLE)
        is_numbered = all(any(map(str.isdigit, cell)) for cell in ids)
        return is_numbered or not all(map(self.holds_numbers, self.lacking(row)))

    def is_tallied_by(self, row: Row) -> bool:
        """Its figures stand under a few words that recur, such as an exam's letters."""
        are_few = (2 * len(self.cells(h)) <= len(self.rows) for h in _figures_in(row))
        are_words = not any(map(self.figures, _figures_in(row)))
        return are_words and all(are_few) and bool(self.lacking(row))

    def is_unlike(self, row: Row) -> bool:
        """Each figure is a fraction among whole numbers, or far above its column's."""
        columns = ((figure, self.figures(h)) for h, figure in _figures_in(row).items())
        return all(
            figure > 2 * max(column, default=-1)
            or (not figure.is_integer() and all(n.is_integer() for n in column))
            for figure, column in columns
        )

    def adds_up_to(self, row: Row, or_averages: bool) -> bool:
        """All its figures are sums, or all are means, and one is no value of its column."""
        sums, means, figures = True, or_averages, _figures_in(row)
        for header, figure in reversed(figures.items()):
            if len(column := self.figures(header)) < 2:
                return False
            decimals = re.search(r"[.,](\d+)\D*$", str(row.cells[header]))
            slack = 1e-6 + (0.5 * 10 ** -len(decimals[1]) if decimals else 0)
            total = sum(column)
            sums = sums and abs(figure - total) <= slack
            means = means and abs(figure - total / len(column)) <= slack
            if not (sums or means):
                return False
        return any(figure not in self.figures(header) for header, figure in figures.items())


def _may_be_foot(row: Row) -> bool:
    """Also a lone cell, which may be a footnote under the totals."""
    return is_summary(_first(row)) or _is_bare(row)


def _foot(rows: list[Row], body: _Body, labels: Counter[str]) -> list[Margin]:
    found: list[Margin] = []
    is_below = False  # a row that surely is a summary
    for row in rows:
        is_sure = _is_foot(row, body, is_below)
        # A rater or a question may recur as Average, beside other words.
        if is_sure is not None and (_is_bare(row) or labels[_first(row)] == 1):
            found.append(Margin(row, "summary", is_sure))
        if is_sure:
            is_below = is_below or not _first(row).lower().startswith("sub")
        elif len(row.cells) > 1:
            body.add(row)
            if is_sure is None:  # Data go on, so a "Max" above is somebody.
                found = [m for m in found if m.is_sure or is_summary(m.label)]
                is_below = False
    return found


def _is_foot(row: Row, body: _Body, is_below: bool) -> bool | None:
    """True if it surely is a summary, False if it may be one, and None for data."""
    label, figures = _first(row), len(_figures_in(row))
    if not _is_bare(row):
        return False
    if is_summary(label):
        return is_below or body.has_no_place_for(row) or body.adds_up_to(row, or_averages=True)
    if not figures:
        return None
    if _is_labelled(label):
        is_plain = figures > 1 or " " not in label  # One figure may be the price of a blood count.
        follows = is_plain and (is_below or body.adds_up_to(row, or_averages=figures > 1))
        return follows or body.has_no_place_for(row)
    is_named = _figure(label) is None
    if len(body.rows) < 3 or (is_named and any(map(str.isdigit, label))):
        return None
    if not is_named and body.is_nameless(row):
        return is_below or body.adds_up_to(row, or_averages=figures > 1)
    if is_named and label[-1:] not in ("", "?") and body.is_unlike(row):
        if body.is_tallied_by(row) or _MARKED.fullmatch(label) or (is_below and figures > 1):
            return True
        if figures > 1 or body.holds_numbers(next(iter(row.cells))):
            return False
    adds_up = figures > 1 and body.adds_up_to(row, or_averages=True)
    return False if adds_up or (is_below and is_named) else None


def _units(table: FileTable) -> Iterator[Margin]:
    row, body = table.rows[0], _Body(table, table.rows[1:_SAMPLE])
    cells = {h: str(cell) for h, cell in row.cells.items() if not _UNITS.fullmatch(str(cell))}
    if any(len(cell) > _LABEL or _figure(cell) is not None for cell in cells.values()):
        return
    filled = {h: cell for h, cell in cells.items() if cell not in ("-", "–", "—")}

    def is_unit(header: str, cell: str) -> bool:
        bare = cell.strip("()[]")
        fits = bare != cell or body.holds_numbers(header) or bare.lower() in ("y/n", "yes/no")
        return fits and bool(_UNIT.fullmatch(bare) or _SCALE.fullmatch(bare))

    if all(is_unit(header, cell) for header, cell in filled.items()):
        yield Margin(row, "units", True)
    elif table.headers[0] not in filled and all(
        body.holds_numbers(header) and not _is_blank(cell) for header, cell in filled.items()
    ):
        yield Margin(row, "units", False)


def _first(row: Row) -> str:
    cell = next(iter(row.cells.values()), "")
    return cell if isinstance(cell, str) and len(cell) <= _LABEL else ""


def _is_labelled(text: str) -> bool:
    return bool(_SUMMARY.fullmatch(text) or _PERHAPS_SUMMARY.fullmatch(text))


def _is_bare(row: Row) -> bool:
    """After its first cell it has only figures."""
    _, *rest = map(str, row.cells.values())
    return all(_is_blank(cell) or _figure(cell) is not None for cell in rest)


def _figures_in(row: Row) -> dict[str, float]:
    return {h: n for h, cell in row.cells.items() if (n := _figure(str(cell))) is not None}


def _is_blank(cell: str) -> bool:
    return not cell or is_placeholder(cell) or is_error(cell)


def _figure(text: str) -> float | None:
    """Read loosely, since it only has to show that a row adds up."""
    if text.isdecimal():
        return float(text)
    if len(text) > _LABEL or not (found := _FIGURE.fullmatch(plain_number(text))):
        return None
    *groups, last = re.split("[.,]", found[1])
    if not groups or re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", found[1]):
        return float("".join([*groups, last]))
    return float(f"{''.join(groups)}.{last}")
