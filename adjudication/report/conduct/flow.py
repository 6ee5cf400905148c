"""From the imported cases to the analysed items, with what left on the way and why."""

from collections import Counter
from dataclasses import dataclass

from adjudication.snapshot.tables import CANNOT_JUDGE, Snapshot


@dataclass(frozen=True)
class Stage:
    label: str
    count: int
    left: tuple[tuple[str, int], ...] = ()  # those that do not reach the next stage, by reason


def flow_of(snapshot: Snapshot, kept: Snapshot) -> tuple[Stage, ...]:
    """`kept` is the snapshot without its excluded reviewers."""
    study = snapshot.study
    reviewed, still_reviewed = (
        {review.item for review in each.reviews if review.purpose == "first"}
        for each in (snapshot, kept)
    )
    texts = {question.name for question in kept.questions if question.type == "text"}
    usable = {r.review for r in kept.ratings if r.value != CANNOT_JUDGE and r.question not in texts}
    judged = {review.item for review in kept.reviews if review.review in usable}
    fates = Counter(
        "No first review"
        if item.item not in reviewed
        else "Reviewed only by excluded reviewers"
        if item.item not in still_reviewed
        else "Declared unanswerable"
        if item.state == "unanswerable"
        else "Nobody could judge it"
        if item.item not in judged
        else ""
        for item in snapshot.items
    )
    analysed = fates.pop("", 0)
    set_aside = study.answers_excluded + study.answers_held
    what = "Cases" if study.case_alone else "Answers"
    unseen = "Not released, or in no remaining item"
    if snapshot.analysis.is_exam:
        unseen = "Needed no reviewer, or not released"
    return (
        _stage(
            f"{what} imported",
            study.answers_imported,
            {
                "Left out by the key holder": study.answers_excluded,
                "Held, as they could not be blinded": study.answers_held,
                unseen: max(study.answers_imported - set_aside - len(snapshot.answers), 0),
            },
        ),
        Stage(f"{what} put to reviewers", len(snapshot.answers)),
        _stage(
            "Items released",
            len(snapshot.items) + study.items_annulled + study.items_reviewed_again,
            {
                "Annulled after an objection": study.items_annulled,
                "Replaced by a new item": study.items_reviewed_again,
                **fates,
            },
        ),
        Stage("Items analysed", analysed),
    )


def _stage(label: str, count: int, left: dict[str, int]) -> Stage:
    return Stage(label, count, tuple((why, number) for why, number in left.items() if number))
