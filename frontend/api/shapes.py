"""What requests and replies are made of. A reply holds only the fields that its shape lists."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from rest_framework import serializers as s


class Reply(s.Serializer[Any]):
    pass


class Given(s.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """A misspelt field or filter is an error, never a silent default."""
        if isinstance(data, Mapping) and (unknown := [n for n in data if n not in self.fields]):
            known = ", ".join(self.fields) or "none"
            raise s.ValidationError({name: [f"Unknown. Known here: {known}."] for name in unknown})
        return super().to_internal_value(data)


def optional_text(most: int = 200, help_text: str | None = None) -> s.CharField:
    return s.CharField(max_length=most, allow_blank=True, default="", help_text=help_text)


def whole_number(least: int = 1, most: int = 2**31 - 1, **options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=least, max_value=most, **options)


def texts(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


class Problem(Reply):
    field = s.CharField()
    message = s.CharField()


class ErrorDetail(Reply):
    code = s.CharField()
    message = s.CharField()
    problems = Problem(many=True)


class Error(Reply):
    error = ErrorDetail()


class Paging(Given):
    page = whole_number(default=1)
    page_size = whole_number(most=200, default=50)


@cache
def page_shape(row: type[Reply]) -> type[Reply]:
    fields = {"count": s.IntegerField(), "next": s.CharField(allow_null=True)}
    return type(f"{row.__name__}Page", (Reply,), fields | {"results": row(many=True)})
