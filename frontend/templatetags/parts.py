from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from cases.normalise import direction as direction_of

register = template.Library()
_STATIC = Path(__file__).parents[1] / "static"


@register.simple_tag
def piece(name: str, **values: Hashable) -> str:
    """Like `include ... only`, but rendered once. It sees nothing else, so it is safe to share.

    Its values and its result stay in memory, so give it no case's text and nothing that was typed.
    """
    return _rendered(name, get_language(), *values.items())


@lru_cache(maxsize=2_000)
def _rendered(name: str, language: str, *values: tuple[str, Hashable]) -> str:
    return render_to_string(name, dict(values))


@register.simple_block_tag
def table(content: SafeString, *headings: str, **options: object) -> str:
    """Around its rows. With a `label`, the keyboard can scroll it. `unseen` heads its actions."""
    return render_to_string("parts/table.html", {"rows": content, "headings": headings, **options})


@register.simple_block_tag(takes_context=True, name="form")
def introduced_form(context: template.Context, content: SafeString, **options: object) -> str:
    """`parts/form.html`, around what stands above its fields."""
    values = {str(name): value for name, value in context.flatten().items()}
    return render_to_string("parts/form.html", values | options | {"above_fields": content})


@register.filter
def direction(text: object) -> str:
    """dir="auto" goes by the first word, which in Arabic or Hebrew may be a drug's Latin name."""
    return direction_of(str(text))


@register.simple_tag
def stylesheets(*more: str) -> SafeString:
    """For a report that is one file."""
    names = ("annotate.css", "report.css", *more)
    return mark_safe("".join((_STATIC / name).read_text("utf-8") for name in names))
