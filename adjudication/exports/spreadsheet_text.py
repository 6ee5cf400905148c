"""Keeps users' text from being run by a spreadsheet."""

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that begins like a formula.

    A cell that begins with an apostrophe gets one too, so that dropping one always undoes this.
    """
    if cell.startswith(("'", "\t", "\r", "\n")) or cell.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell
