"""The one place where a report's text becomes HTML or SVG, and so where it is escaped."""

import re
from html import escape

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """Escaped already. Anything made from it by hand is a `str`, and is escaped again."""


def together(*content: str) -> Markup:
    return Markup("".join(each if isinstance(each, Markup) else escape(each) for each in content))


def element(tag: str, /, *content: str, **attributes: str | float) -> Markup:
    """An empty attribute is left out. Write `class_` for class, and `aria_label` for aria-label."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
        if value != ""
    )
    return Markup(f"<{tag}{written}>{together(*content)}</{tag}>")
