"""dir="auto" goes by a text's first word, which in Arabic or Hebrew may be a drug's Latin name."""

from django import template

from cases.normalise import direction as direction_of

register = template.Library()


@register.filter
def direction(text: object) -> str:
    return direction_of(str(text))
