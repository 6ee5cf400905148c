"""What a reviewer reads, worked out with the standard library and not with the guard's code."""

from html.parser import HTMLParser

from cases.normalise.pipeline import normalise
from cases.normalise.rendering import render
from cases.normalise.values import Options


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.pieces = set(), set(), []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag == "li":
            self.pieces.extend(f" {value}. " for _, value in attrs)

    def handle_data(self, data):
        self.pieces.append(data)


def shown(markdown):
    return " ".join("".join(Page(render(markdown)).pieces).split())


def released(original, question="", **options):
    """The final part of an answer that must not be held."""
    result = normalise(original, Options(**{"style": "uniform"} | options), question)
    assert result.holds == ()
    return result.parts[-1].markdown
