"""A program that reads one workbook, so that no workbook can fill the memory of the server.

A few bytes can repeat a long text in a million cells, and calamine ends the process when it cannot
allocate. So this runs apart, with a limit, and imports nothing of ours.
It writes the worksheets' names, reads those that are wanted, and writes their cells.
"""

import os
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import xlrd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

DAMAGED = 3  # as an exit status. Any other failure is one of size.
_XLSX_PARTS = ("xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SHOWN = re.compile(r"([^\d−-]*)[−-]?\d(?:[\d.,\s]*\d)?(\D*)")
_PERCENT = {"9": "0%", "10": "0.00%"}  # Excel's built-in formats
_FORMAT_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[[^]]*]|[_*].|(General|[0#?][0#?.,]*|\.[0#?]+)|(.)')
_CURRENCY = re.compile(r"\w{0,2}[$€£¥₹]|USD|EUR|GBP|BRL|MXN|CHF|CAD|AUD|kr\.?|zł|Kč")

Unit = tuple[str, str, int]  # the text before and after a number, and what it is multiplied by
Shown = tuple[int, int, Unit | str]  # a cell's row and column, and its unit or its error


def main(path: str, most_memory: int, most_characters: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # macOS refuses, and so does a process under a lower limit.
            resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        _send({sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets})
        for name in pickle.load(sys.stdin.buffer):
            grid = _grid(workbook.get_sheet_by_name(name), _units(path, name))
            most_characters -= sum(sum(map(len, row)) for _, row in grid)
            if most_characters < 0:
                raise MemoryError
            _send(grid)


def _send(value: object) -> None:
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _grid(sheet: CalamineSheet, units: Iterator[Shown]) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, with their numbers."""
    values = sheet.to_python(skip_empty_area=False)
    for down, across, shown in units:
        with suppress(IndexError):  # An empty cell can have a format.
            if isinstance(shown, str):
                # "#N/A" says that there is no value, as an empty cell does.
                values[down][across] = "" if shown == "#N/A" else shown
            elif isinstance(value := values[down][across], float | int) and type(value) is not bool:
                before, after, factor = shown
                values[down][across] = f"{before}{value * factor:.15g}{after}".strip()
    grid = [list(map(_text, row)) for row in values]
    # A cell merged downwards, such as a question beside its answers, counts on each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    return [(number, row) for number, row in enumerate(grid, 1) if any(row)]


def _units(path: str, sheet: str) -> Iterator[Shown]:
    """The cells that show a percentage, a unit or an error. calamine gives none of these."""
    with Path(path).open("rb") as file:
        is_xls = file.read(4) == b"\xd0\xcf\x11\xe0"  # It may have a ZIP inside, as its theme.
    if is_xls:
        yield from _xls_units(path, sheet)
        return
    with ZipFile(path) as book:
        if {*_XLSX_PARTS} <= {*book.namelist()}:
            yield from _xlsx_units(book, sheet)
        elif "content.xml" in book.namelist():
            yield from _ods_units(book, sheet)


def _xls_units(path: str, sheet: str) -> Iterator[Shown]:
    with (
        Path(os.devnull).open("w") as log,  # Its default is the pipe that the cells go through.
        xlrd.open_workbook(
            path, log, formatting_info=True, on_demand=True, ragged_rows=True
        ) as book,
    ):
        codes = {key: each.format_str or "" for key, each in book.format_map.items()}
        units = [_unit(codes.get(style.format_key, "")) for style in book.xf_list]
        for down, row in enumerate(book.sheet_by_name(sheet).get_rows()):
            for across, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    yield down, across, xlrd.error_text_from_code.get(cell.value, "#VALUE!")
                elif cell.ctype == xlrd.XL_CELL_NUMBER and (unit := units[cell.xf_index]):
                    yield down, across, unit


def _xlsx_units(book: ZipFile, sheet: str) -> Iterator[Shown]:
    styles, sheets, links = (ElementTree.fromstring(book.read(part)) for part in _XLSX_PARTS)
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _PERCENT | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
    used = (each.get("numFmtId", "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    units = {str(at): unit for at, id_ in enumerate(used) if (unit := _unit(codes.get(id_, "")))}
    entry = next(e for e in sheets.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    part = target[1:] if target.startswith("/") else f"xl/{target}"
    if not units and not _has_errors(book, part):
        return
    with book.open(part) as cells:
        down = 0
        for _, row in ElementTree.iterparse(cells):
            if not row.tag.endswith("}row"):
                continue
            down, across = int(row.get("r", down + 1)), 0
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")[::-1]
                across = sum((ord(c) - 64) * 26**n for n, c in enumerate(letters)) or across + 1
                if cell.get("t") == "e":
                    yield down - 1, across - 1, cell.findtext("{*}v", "")
                elif unit := units.get(cell.get("s", "0")):
                    yield down - 1, across - 1, unit
            row.clear()


def _has_errors(book: ZipFile, part: str) -> bool:
    """Far quicker than parsing the sheet."""
    with book.open(part) as cells:
        tail = b""
        while chunk := cells.read(2**20):
            if b' t="e"' in tail + chunk:
                return True
            tail = chunk[-5:]
    return False


def _ods_units(book: ZipFile, sheet: str) -> Iterator[tuple[int, int, Unit]]:
    """An .ods keeps what each cell shows beside its value."""
    name, down = "", 0
    with book.open("content.xml") as content:
        for event, row in ElementTree.iterparse(content, ("start", "end")):
            if (event, row.tag) == ("start", f"{_ODS}table"):
                name, down = row.get(f"{_ODS}name", ""), 0
            if (event, row.tag) != ("end", f"{_ODS}table-row"):
                continue
            high, across = int(row.get(f"{_ODS}number-rows-repeated", 1)), 0
            for cell in row if name == sheet else ():
                wide = int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if unit := _shown_unit(cell):
                    for at in product(range(down, down + high), range(across, across + wide)):
                        yield *at, unit
                across += wide
            down += high
            row.clear()


def _shown_unit(cell: ElementTree.Element) -> Unit | None:
    kind = cell.get("{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type")
    if kind == "percentage":
        return "", "%", 100
    text = "".join(piece for line in cell.iterfind("{*}p") for piece in line.itertext())
    shown = _SHOWN.fullmatch(text) if kind == "float" else None
    return (shown[1], shown[2], 1) if shown and _is_unit(shown[1] + shown[2]) else None


def _is_unit(added: str) -> bool:
    return bool(re.search(r"[^\W\d]|[%°‰]", added)) and not _CURRENCY.fullmatch(added.strip())


def _unit(code: str) -> Unit | None:
    """None for a plain number, for money, and for a format that does more than add text."""
    sides, factor = [""], 1
    for text, escaped, digits, other in _FORMAT_PIECE.findall(code):
        if other == ";":  # The formats of negatives and of zero follow.
            break
        if digits.endswith(","):  # shown in thousands
            return None
        if digits:
            sides.append("")
        factor *= 100 if other == "%" else 1
        sides[-1] += text + escaped + other
    if len(sides) != 2 or re.search(r"\[[<>=]", code) or not _is_unit("".join(sides)):
        return None
    return sides[0], sides[1], factor


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Excel shows 15 digits; the rest is rounding noise.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)


if __name__ == "__main__":
    try:
        main(sys.argv[1], *map(int, sys.argv[2:]))
    except MemoryError:
        raise
    except Exception:
        sys.exit(DAMAGED)
