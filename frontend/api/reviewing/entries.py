"""What a reviewer enters: from JSON to the response that a page's form would post, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from frontend.api.shapes import Given, Reply, optional_text, texts, whole_number
from reviews.forms.fields import Field
from reviews.forms.marks import COLUMNS, MAX_MARKS, TAGS, entered_marks
from reviews.forms.responses import MAX_TEXT, Response

_ONE = [{"type": "string"}, {"type": "number"}]


@extend_schema_field({"anyOf": [*_ONE, {"type": "array", "items": {"anyOf": _ONE}}]})
class EnteredValue(s.Field[list[str], Any, Any, Any]):
    def to_internal_value(self, data: Any) -> list[str]:
        entered = data if isinstance(data, list) else [data]
        if any(type(one) not in (str, int, float) for one in entered):
            raise s.ValidationError("Give a string or a number, or a list of them.")
        return [_as_typed(one) for one in entered]


def _as_typed(value: str | int | float) -> str:
    if isinstance(value, float):  # With nine decimals, 1.125 cannot be taken for a thousand.
        return str(int(value)) if value.is_integer() else f"{value:.9f}"
    return str(value)


class Mark(Given):
    side = s.ChoiceField(["a", "b"], default="a")
    quote = s.CharField(max_length=MAX_TEXT, help_text="As it stands in the answer.")
    near = whole_number(0, 10**8, default=0, help_text="Its offset, if the words occur twice.")
    tag = s.ChoiceField(list(TAGS))
    comment = optional_text(MAX_TEXT)


class Values(Given):
    values = s.DictField(child=EnteredValue(), help_text="By the questions' names.")


class Entries(Values):
    marks = s.ListField(child=Mark(), max_length=MAX_MARKS, required=False)
    active_seconds = whole_number(
        0, 999_999, required=False, help_text="Spent on it since you last sent it."
    )


class DraftMark(Reply):
    side = s.CharField()
    quote = s.CharField()
    tag = s.CharField()
    comment = s.CharField()


class Draft(Reply):
    values = s.DictField(child=texts())
    marks = DraftMark(many=True)

    def to_representation(self, draft: Response) -> Any:
        values = {name: each for name, each in draft.items() if not name.startswith("mark-")}
        return super().to_representation({"values": values, "marks": entered_marks(draft)})


def response_from(given: Mapping[str, Any], fields: Iterable[Field]) -> Response:
    """A misspelt name is an error: a checklist would otherwise be stored with nothing ticked."""
    response, names = dict(given["values"]), {field.name for field in fields}
    if unknown := [name for name in response if name not in names]:
        raise s.ValidationError({name: ["There is no such question here."] for name in unknown})
    if marks := given.get("marks"):
        response |= {f"mark-{column}": [str(mark[column]) for mark in marks] for column in COLUMNS}
    if "active_seconds" in given:
        response["active"] = [str(given["active_seconds"])]
    return response
