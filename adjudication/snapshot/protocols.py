"""The protocol as it was launched, and as each amendment left it."""

from typing import Any

from cases.models import Study


def protocols_of(study: Study) -> tuple[dict[str, Any], ...]:
    # Read again: an amendment may have been made since `study` was.
    in_force = Study.objects.values_list("protocol", flat=True).get(pk=study.pk)
    return (*study.amendments.order_by("number").values_list("before", flat=True), in_force)
