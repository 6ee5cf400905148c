"""A review as one salted line of text. The trail has its digest, and a bundle the line itself."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotate.audit.chain import canonical, sha256
from cases.models import Member, Study
from cases.studies.changes import record_each
from reviews.forms.definition import FormDefinition
from reviews.forms.marks import Passage
from reviews.forms.questions import Ratings
from reviews.models import Mark, Rating, Review

# Each field of a line, and the way to it from a review.
_FIELDS = {
    "review": "pk",
    "salt": "salt",
    "revision": "revision",
    "assignment": "assignment_id",
    "reviewer": "assignment__reviewer__pseudonym",
    "purpose": "assignment__purpose",
    "slot": "assignment__slot",
    "swapped": "assignment__swapped",
    "form": "assignment__form__version",
    "item": "assignment__item_id",
    "answer_1": "assignment__item__answer_1_id",
    "answer_2": "assignment__item__answer_2_id",
}


def veiled(salt: str, text: object) -> str:
    """Free text stands in a line as its digest, so that it can be withheld and the rest checked."""
    return sha256(f"{salt}{text}")


def salt_for(secret: str, use: Literal["line", "text"]) -> str:
    """A line shows its salt. With that one for its text too, a diagnosis could be guessed."""
    return sha256(f"{use}{secret}")[:32]


def listed(form: FormDefinition, secret: str, given: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """Each question, target and value, in order."""
    texts = {question.name for question in form.questions if question.is_text}
    return sorted(
        [question, target, veiled(salt_for(secret, "text"), value) if question in texts else value]
        for question, target, value in given
    )


def line_of(review: Review, ratings: Ratings, marks: Iterable[Passage]) -> str:
    """As it is stored, with no query."""
    fields = {}
    for name, path in _FIELDS.items():
        value: Any = review
        for step in path.split("__"):
            value = value and getattr(value, step)
        fields[name] = value
    given = [(*key, value) for key, value in ratings.items()]
    marked = [(mark.target, mark.tag, mark.start, mark.end) for mark in marks]
    return _line(review.assignment.shown_form, fields, given, marked)


def lines_of(study: Study, reviews: QuerySet[Review]) -> Iterator[tuple[int, str]]:
    """By id, as the database has them now."""
    forms = {form.version: form.definition for form in study.forms.all()}
    given, marked, decode = defaultdict(list), defaultdict(list), cache(json.loads)
    ratings = Rating.objects.filter(review__in=reviews)
    columns = "review", "question", "target", Cast("value", TextField())
    for review, question, target, value in ratings.values_list(*columns).iterator():
        given[review].append((question, target, decode(value)))
    marks = Mark.objects.filter(review__in=reviews)
    for review, *mark in marks.values_list("review", "target", "tag", "start", "end"):
        marked[review].append(tuple(mark))
    for row in reviews.order_by("pk").values_list(*_FIELDS.values()).iterator():
        pk, fields = row[0], dict(zip(_FIELDS, row, strict=True))
        yield pk, _line(forms[fields["form"]], fields, given[pk], marked[pk])


def record_imported(study: Study, actor: Member | None, reviews: QuerySet[Review]) -> None:
    each = [{"review": pk, "digest": sha256(line)} for pk, line in lines_of(study, reviews)]
    record_each(study, actor, "review.imported", each)


def _line(
    form: FormDefinition, fields: dict[str, Any], given: Iterable[Any], marked: Iterable[Any]
) -> str:
    ratings, salt = listed(form, fields["salt"], given), salt_for(fields["salt"], "line")
    return canonical({**fields, "salt": salt, "ratings": ratings, "marks": sorted(marked)})
