"""Parts of a page that are alike for many requests, and so are rendered once."""

from collections.abc import Hashable
from functools import lru_cache

from django import template
from django.template.loader import render_to_string
from django.utils.translation import get_language

register = template.Library()


@register.simple_tag
def piece(name: str, **values: Hashable) -> str:
    """Like `include ... only`. It sees nothing but these values, so it is safe to share.

    Its values and its result stay in memory, so give it no case's text and nothing that was typed.
    """
    return _rendered(name, get_language(), *values.items())


@lru_cache(maxsize=2_000)
def _rendered(name: str, language: str, *values: tuple[str, Hashable]) -> str:
    return render_to_string(name, dict(values))
