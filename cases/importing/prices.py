import re
from collections.abc import Callable, Sequence
from pathlib import Path
from unicodedata import normalize

from annotate.errors import Refusal
from cases.importing.layout import how_read
from cases.tables.cells import as_name
from cases.tables.margins import Margin, is_summary, without
from cases.tables.problems import Problems, listed, quoted
from cases.tables.readers import read_table
from cases.tables.table import Sought, folded
from cases.tables.vocabulary import Vocabulary, words

_WORDS = Vocabulary(
    {
        "price": "price cost fee precio coste costo preco custo",
        "test": "test name investigation prueba nombre exame nome",
    }
)
_CURRENCY = re.compile(r"R?\$|[€£]")
_PRICE = re.compile(
    rf"(?:{_CURRENCY.pattern})?\s*(\d{{1,3}}([.,\s])\d{{3}}(?:\2\d{{3}})*|\d{{1,9}})"
    r"(?:([.,])(\d+))?\s*€?"
)
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE][-+]?0?\d")


def read_prices(path: Path, tell: Callable[[str], object] = str) -> dict[str, float]:
    table = read_table(path, Sought("prices", _likeness))
    columns = {role: [h for h in table.headers if _role(h) == role] for role in _WORDS.roles}
    if any(len(headers) != 1 for headers in columns.values()):
        raise Refusal(
            f'{table.source}: it needs one column named "test" and one named "price". '
            f"The columns are {listed(table.headers)}."
        )
    [test], [price], problems = columns["test"], columns["price"], Problems(table.source)
    prices: dict[str, tuple[str, float]] = {}
    signs = {sign for cell in table.column(price) for sign in _CURRENCY.findall(str(cell))}
    if len(signs) > 1:
        raise Refusal(
            f"{table.source}: its prices are in {listed(sorted(signs))}. Use one currency."
        )
    totals = (row for row in table.rows if is_summary(str(row.cells.get(test, ""))))
    table = without(table, [Margin(row, "summary", True) for row in totals])
    if not table.rows:
        raise Refusal(f"{table.source}: there are no rows of prices.")
    for row in table.rows:
        with problems.at(row.place):
            if not (name := as_name(row.cells.get(test, ""), "test")):
                raise Refusal("the test is empty. Fill it in, or delete the row.")
            amount = _amount(str(row.cells.get(price, "")).strip())
            if prices.setdefault(folded(name), (name, amount))[1] != amount:
                raise Refusal(f"{quoted(name)} has another price above. Keep one.")
    problems.refuse_if_any()
    tell(" ".join(how_read(table, "one test", {"test": test, "price": price})))
    return dict(prices.values())


def _amount(text: str) -> float:
    if _EXPONENT.fullmatch(text := normalize("NFKC", text)):
        return float(text.replace(",", "."))
    found = _PRICE.fullmatch(text)
    if not found or (found[2] and found[2] == found[3]):
        raise Refusal(f"the price, {quoted(text)}, is no number. If it is unknown, delete the row.")
    if re.fullmatch(r"\d+[.,]\d{3}", found[1]) and not found[3]:
        raise Refusal(
            f"the price, {quoted(text)}, could have a decimal point or a thousands separator. "
            "Write it with two decimals."
        )
    return float(re.sub(r"\D", "", found[1]) + "." + (found[4] or "0"))


def _role(header: str) -> str | None:
    return next((role for role in _WORDS.roles if _WORDS.best_for(role, words(header))), None)


def _likeness(cells: Sequence[str]) -> int:
    return int({_role(cell) for cell in cells} >= set(_WORDS.roles))
