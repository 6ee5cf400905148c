"""Answers' texts in a snapshot: the passages that were marked, and those with severe harm."""

from collections.abc import Iterable, Mapping
from typing import cast

from django.db.models import Exists, OuterRef, QuerySet

from adjudication.snapshot import tables
from cases.material.parts import running_text, stored_parts
from cases.models import Answer
from cases.normalise.rendering import render
from reviews.forms.fields import answers_by_side
from reviews.forms.marks import plain_text
from reviews.models import Assignment, Mark, Review
from reviews.showing.blinded import plain_answers
from reviews.staffing.restaffing import in_lots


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
    rows = []
    for assignment, target, tag, start, end, *words in sorted(found, key=lambda r: places[r[0]]):
        quote, comment, text = (*words, texts[assignment, target]) if unblinded else ("", "", "")
        name, of = review_names[assignment], cast(tables.Target, target)
        rows.append(tables.MarkRow(name, of, tag, start, end, quote, comment, text))
    return tuple(rows)


def _texts(marked: QuerySet[Assignment]) -> dict[tuple[int, str], str]:
    """By assignment and not by answer, whose blinded text may have changed between reviews."""
    return {
        (assignment.pk, answers_by_side(assignment.swapped)[side]): text
        for assignment in marked.select_related("form", "item__case", "text_1", "text_2")
        for side, text in plain_answers(assignment).items()
    }


def flagged_texts(
    snapshot: tables.Snapshot, answer_names: Mapping[int, str]
) -> tuple[tables.TextRow, ...]:
    """Only for an unblinded study: beside a code, a text would give the code away."""
    flagged = set(_flagged(snapshot))
    wanted = [pk for pk, name in answer_names.items() if name in flagged]
    return tuple(
        tables.TextRow(
            answer_names[pk],
            plain_text(render(question)).strip(),
            plain_text(render(running_text(stored_parts(parts)))).strip(),
        )
        for lot in in_lots(wanted)
        for pk, question, parts in Answer.objects.filter(pk__in=lot)
        .order_by("pk")
        .values_list("pk", "case__question", "released__parts")
    )


def _flagged(snapshot: tables.Snapshot) -> Iterable[str | None]:
    severe_from = {row.name: row.severe_from for row in snapshot.questions if row.severe_from}
    items = {item.item: item for item in snapshot.items}
    item_of = {review.review: review.item for review in snapshot.reviews}
    given: list[tuple[str, tables.RatingRow | tables.VerdictRow | tables.FlagRow]] = [
        *((item_of[row.review], row) for row in snapshot.ratings if row.question in severe_from),
        *((row.item, row) for row in snapshot.verdicts if row.question in severe_from),
        *((row.item, row) for row in snapshot.late_flags if row.question in severe_from),
    ]
    for item, row in given:
        if isinstance(row.value, int) and row.value >= severe_from[row.question]:
            yield items[item].answer(row.target)
