"""How far an OpenDocument sheet spreads. A few bytes can repeat a cell a billion times."""

from typing import IO
from xml.parsers import expat


def spread_of(content: IO[bytes]) -> int:
    """The cells in the largest sheet's rectangle, up to its last filled row and column."""
    row = column = width = most = 0

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, most
        if name == "table:table":
            row = width = 0
        elif name == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(attribute.startswith("office:") for attribute in attributes):
                width = max(width, column)
                most = max(most, row * width)

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.ParseFile(content)
    return most
