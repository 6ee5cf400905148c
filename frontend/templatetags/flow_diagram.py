from collections.abc import Sequence
from typing import Any

from django import template

from adjudication.report.conduct.flow import Stage

register = template.Library()

_BOX, _LINE, _GAP = 40, 20, 22  # heights


@register.inclusion_tag("report/flow_diagram.html")
def flow_diagram(stages: Sequence[Stage]) -> dict[str, Any]:
    boxes, top = [], 1
    for stage in stages:
        side_top = top + _BOX + _GAP // 2
        side_height = _LINE * len(stage.left) + 12 if stage.left else 0
        following = side_top + side_height + _GAP
        boxes.append(
            {
                "stage": stage,
                "top": top,
                "side_top": side_top,
                "side_height": side_height,
                "branch": side_top + side_height // 2,
                "lines": [(side_top + _LINE * n, *row) for n, row in enumerate(stage.left, 1)],
                "following": following,
            }
        )
        bottom, top = top + _BOX, following
    return {"boxes": boxes, "height": bottom + 1}
