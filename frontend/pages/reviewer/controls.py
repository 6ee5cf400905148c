"""An item and its form, laid out for a template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reviews.blinded import BlindedItem
from reviews.forms.fields import Field
from reviews.forms.responses import Response


@dataclass(frozen=True)
class Control:
    field: Field
    text: str
    options: list[dict[str, object]]
    problem: str


def controls_of(
    fields: Sequence[Field], response: Response, problems: Mapping[str, str]
) -> list[Control]:
    return [
        Control(
            field,
            "".join(response.get(field.name, ())),
            [
                {**vars(option), "checked": str(option.value) in response.get(field.name, ())}
                for option in field.options
            ],
            problems.get(field.name, ""),
        )
        for field in fields
    ]


def panes_of(item: BlindedItem, controls: Sequence[Control] = ()) -> dict[str, Any]:
    def on(side: str | None) -> list[Control]:
        return [control for control in controls if control.field.side == side]

    return {
        "item": item,
        "card": item.study,
        "panes": [
            {"side": side.upper(), "answer": answer, "controls": on(side)}
            for side, answer in zip("ab", item.answers, strict=False)
        ],
        "pair_controls": on(None),
    }
