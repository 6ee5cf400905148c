"""An item and its form, laid out for a template."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext

from reviews.forms.fields import Field, fields_of
from reviews.forms.marks import TAGS, entered_marks
from reviews.forms.questions import CANNOT_JUDGE
from reviews.forms.responses import Response
from reviews.showing.blinded import BlindedItem


@dataclass(frozen=True)
class Problem:
    field: str
    title: str
    message: str

    def __str__(self) -> str:
        return gettext(self.message)


def problems_shown(problems: Mapping[str, str], fields: Sequence[Field] = ()) -> dict[str, Problem]:
    titles = {field.name: field.title for field in fields}
    return {name: Problem(name, titles.get(name, ""), text) for name, text in problems.items()}


@dataclass(frozen=True)
class Control:
    field: Field
    entered: tuple[str, ...]
    problem: Problem | None
    key: str  # that leads to it

    @property
    def is_typed(self) -> bool:
        return self.field.question.control != "options"

    @property
    def text(self) -> str:
        ticked = CANNOT_JUDGE if self.field.question.cannot_judge else None
        return "".join(entered for entered in self.entered if entered != ticked)

    @property
    def options(self) -> list[dict[str, object]]:
        return [vars(o) | {"checked": str(o.value) in self.entered} for o in self.field.options]

    @property
    def trigger_values(self) -> str:
        return json.dumps([str(option.value) for option in self.field.triggers])

    @property
    def trigger_labels(self) -> str:
        return " / ".join(option.label for option in self.field.triggers)


def panes_of(item: BlindedItem) -> dict[str, Any]:
    """For a page that only shows the item."""
    answers = zip("ab", item.answers, strict=False)
    panes = [{"side": side, "answer": answer} for side, answer in answers]
    return {"item": item, "card": item.study, "panes": panes}


def form_of(
    item: BlindedItem,
    response: Response,
    problems: Mapping[str, str],
    *,
    only: Sequence[Field] | None = None,
    marking: bool = False,
) -> dict[str, Any]:
    """With `only`, just those fields are asked, together below the item."""
    fields = fields_of(item.form, item.wording) if only is None else only
    shown = problems_shown(problems, fields)
    texts = [f.name for f in fields if f.question.is_comment and not f.trigger]
    controls = [
        Control(f, tuple(response.get(f.name, ())), shown.get(f.name), "c" * (f.name in texts[-1:]))
        for f in fields
    ]
    marks = [
        mark | {"number": number, "problem": shown.get(f"mark-{number}")}
        for number, mark in enumerate(entered_marks(response), 1)
    ]
    context, by_side = panes_of(item), only is None and item.form.kind == "pairwise"
    for pane in context["panes"]:
        pane["controls"] = [c for c in controls if by_side and c.field.side == pane["side"]]
        pane["marks"] = [mark for mark in marks if mark["side"] == pane["side"]]
    return context | {
        "problems": shown,
        "last_controls": [c for c in controls if not (by_side and c.field.side)],
        "titled": only is not None,
        "tags": tuple(TAGS.items()) if marking and item.form.marks and item.answers else (),
    }
