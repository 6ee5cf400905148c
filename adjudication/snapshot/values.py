"""Reading the values of verdicts by the hundred thousand."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast


def with_values(rows: QuerySet[Any], *columns: str) -> Iterator[tuple[Any, Any]]:
    """Each row's columns, and then its question, target and value as one.

    Few values are distinct, and decoding each row's JSON would take longer than the query.
    """

    @cache
    def given(question: str, target: str, text: str | None) -> tuple[str, str, Any]:
        return question, target, None if text is None else json.loads(text)

    for row in rows.values_list(*columns, "question", "target", Cast("value", TextField())):
        yield row[:-3], given(*row[-3:])
