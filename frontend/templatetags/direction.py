"""dir="auto" goes by a text's first word, which in Arabic or Hebrew may be a drug's Latin name."""

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from cases.normalise import direction as direction_of

register = template.Library()


@register.filter
def direction(text: object) -> str:
    return direction_of(str(text))


@register.filter
def directed_paragraphs(text: str) -> SafeString:
    """A paragraph for each line, in that line's direction."""
    lines = filter(str.strip, text.splitlines())
    return format_html_join("\n", '<p dir="{}">{}</p>', ((direction_of(t), t) for t in lines))
