"""Reads the report's HTML into a tree. An SVG stays whole, as its source."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "wbr"}
# Users' text is escaped, so it cannot hold these tags.
_SVG = re.compile(r"(<svg\b.*?</svg>)", re.DOTALL)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    def find(self, *tags: str) -> list["Element"]:
        """The outermost elements with these tags, at any depth."""
        return [
            found
            for child in self.children
            if isinstance(child, Element)
            for found in ([child] if child.tag in tags else child.find(*tags))
        ]


def parse_html(html: str) -> Element:
    parser = _Parser()
    for index, piece in enumerate(_SVG.split(_NOT_IN_XML.sub("\ufffd", html))):
        if index % 2:  # Not through the parser, which would turn viewBox into viewbox.
            parser.open[-1].children.append(Element("svg", {"source": piece}))
        else:
            parser.feed(piece)
    parser.close()
    return parser.open[0]


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attrs})
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if any(element.tag == tag for element in self.open):
            while self.open.pop().tag != tag:
                pass

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)
