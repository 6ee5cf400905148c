"""The texts of answers that someone rated as severely harmful."""

from collections.abc import Iterable, Mapping

from adjudication.snapshot import tables
from cases.material.parts import running_text, stored_parts
from cases.models import Answer
from cases.normalise import render
from reviews.forms.marks import plain_text
from reviews.staffing.restaffing import in_lots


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
