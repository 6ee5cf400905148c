"""Numbers, estimates and the report's blocks, on other pages."""

from typing import TYPE_CHECKING

from django import template
from django.utils.safestring import SafeString, mark_safe

from adjudication.document.blocks import Blocks
from adjudication.document.numbers import count, percent, with_minus
from adjudication.exports.report_html import html_of, inline_html
from annotate.wording import counted, money
from reviews.design.wording import in_hours

if TYPE_CHECKING:
    from adjudication.stats.estimate import Estimate
    from cases.protocol import SystemFacts

register = template.Library()

for _filter in (count, counted, money, percent):
    register.filter(_filter)


@register.filter
def whole_percent(share: float) -> str:
    """For small counts. Like `percent`, it never rounds to "none" or "all"."""
    return percent(share) if not 0.01 <= share <= 0.99 else f"{share:.0%}"


@register.filter
def signed(share: float) -> str:
    """A change, in hundredths."""
    hundredths = round(100 * share)
    return with_minus(f"{hundredths:+}") if hundredths else "0"


@register.simple_tag
def blocks(document: Blocks, report_at: str = "") -> SafeString:
    return mark_safe(html_of(document, report_at))


@register.simple_tag
def estimate(figure: "Estimate") -> SafeString:
    from adjudication.report.sections import estimates  # It would slow every start.

    return mark_safe(inline_html(estimates.estimate(figure)))


@register.simple_tag
def snapshot_of(system: "SystemFacts") -> SafeString:
    from adjudication.report.sections.plan import system_snapshot  # It would slow every start.

    return blocks(system_snapshot(system))


register.filter("hours", in_hours)
