"""The URL table, for tests that must cover all of it."""

import re
from itertools import product

from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def choices_for(route, values):
    """A parameter that is not in `values` fails the test: give it some real ones."""
    names = re.findall(r"<(?:\w+:)?(\w+)>", route)
    return [
        dict(zip(names, each, strict=True)) for each in product(*map(values.__getitem__, names))
    ]


def template_of(route):
    return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)


def addresses(route, values):
    return [template_of(route).format(**chosen) for chosen in choices_for(route, values)]
