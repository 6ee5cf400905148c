"""Reading the values of ratings and verdicts by the hundred thousand."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from adjudication.snapshot.tables import Target, Value
from reviews.models import Assignment, Rating, Review

Given = tuple[str, Target, Value]  # with the question's stored name


def with_values(rows: QuerySet[Any], *columns: str) -> Iterator[tuple[Any, Any]]:
    """Each row's columns, and then its question, target and value as one.

    Few values are distinct, and decoding each row's JSON would take longer than the query.
    """

    @cache
    def given(question: str, target: str, text: str | None) -> tuple[str, str, Any]:
        return question, target, None if text is None else json.loads(text)

    for row in rows.values_list(*columns, "question", "target", Cast("value", TextField())):
        yield row[:-3], given(*row[-3:])


def latest_revisions(assignments: QuerySet[Assignment]) -> dict[int, tuple[int, list[Given]]]:
    """For each of these assignments, the number and the ratings of its latest revision."""
    reviews = Review.objects.filter(assignment__in=assignments)
    by_review = defaultdict(list)
    ratings = Rating.objects.filter(review__in=reviews).order_by("pk")
    for (review,), given in with_values(ratings, "review"):
        by_review[review].append(given)
    rows = reviews.order_by("revision").values_list("assignment", "revision", "pk")
    return {assignment: (revision, by_review[pk]) for assignment, revision, pk in rows}
