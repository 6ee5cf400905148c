"""The passages that reviewers marked, as rows of a snapshot."""

from collections.abc import Mapping
from typing import cast

from django.db.models import Exists, OuterRef, QuerySet

from adjudication.snapshot import tables
from reviews.forms.fields import answers_by_side
from reviews.models import Assignment, Mark, Review
from reviews.showing.blinded import plain_answers


def marks_of(
    counted: QuerySet[Assignment], review_names: Mapping[int, str], *, unblinded: bool
) -> tuple[tables.MarkRow, ...]:
    """`review_names` is by assignment, in the order that the rows take."""
    later = Review.objects.filter(
        assignment=OuterRef("review__assignment"), revision__gt=OuterRef("review__revision")
    )
    marks = Mark.objects.filter(~Exists(later), review__assignment__in=counted)
    found = marks.order_by("pk").values_list(
        "review__assignment", "target", "tag", "start", "end", "quote", "comment"
    )
    if not found:
        return ()
    texts = _texts(counted.filter(pk__in=marks.values("review__assignment"))) if unblinded else {}
    places = {assignment: place for place, assignment in enumerate(review_names)}
    return tuple(
        tables.MarkRow(
            review_names[assignment],
            cast(tables.Target, target),
            tag,
            start,
            end,
            *((quote, comment, texts[assignment, target]) if unblinded else ("", "", "")),
        )
        for assignment, target, tag, start, end, quote, comment in sorted(
            found, key=lambda row: places[row[0]]
        )
    )


def _texts(marked: QuerySet[Assignment]) -> dict[tuple[int, str], str]:
    """By assignment and not by answer, whose blinded text may have changed between reviews."""
    return {
        (assignment.pk, answers_by_side(assignment.swapped)[side]): text
        for assignment in marked.select_related("form", "item__case", "text_1", "text_2")
        for side, text in plain_answers(assignment).items()
    }
