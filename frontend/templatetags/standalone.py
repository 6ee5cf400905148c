from pathlib import Path

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()
_STATIC = Path(__file__).parents[1] / "static"


@register.simple_tag
def stylesheets() -> SafeString:
    """For a report that is one file."""
    names = ("annotate.css", "report.css")
    return mark_safe("".join((_STATIC / name).read_text("utf-8") for name in names))
