"""What the report rests on: its counts, where the cases came from, and what left on the way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from adjudication.document.counts import Traced, one_each
from adjudication.snapshot.tables import CANNOT_JUDGE, ItemRow, ReviewRow, Snapshot
from annotate.grouping import grouped
from cases.importing.splits import HIDDEN

_MOST_VALUES = 30


@dataclass(frozen=True)
class ReportedProgress:
    cases: int
    groups: int  # what the statistics count as cases
    answers: int
    items: int
    settled: int
    waiting: int
    disputed: int
    unanswerable: int
    finished: int  # settled or unanswerable
    items_by_reviews: tuple[tuple[int, int], ...]  # first reviews planned, and how many items
    reviewers: int
    first_reviews: int
    imported: int  # of the first reviews: collected elsewhere
    imported_items: int
    repeats: int
    second_reviews: int  # reviews that a flag on an only first review brought
    adjudications: int
    corrected: int  # reviews that their authors revised
    marks: int  # in the marks file, which holds excluded reviewers' too


@dataclass(frozen=True)
class Count:
    value: str
    imported: int
    reviewed: int  # put to reviewers


@dataclass(frozen=True)
class Lineage:
    counts: dict[str, tuple[Count, ...]]  # by split, source and version, where any case has one
    hidden: int
    hidden_text_included: bool


@dataclass(frozen=True)
class Stage:
    label: str
    count: int
    left: tuple[tuple[str, int], ...] = ()  # those that do not reach the next stage, by reason


def count_progress(snapshot: Snapshot) -> ReportedProgress:
    items, reviews = snapshot.items, snapshot.reviews
    case_of = {item.item: item.case for item in items}
    states = grouped((item.state, item.case) for item in items)
    purposes = grouped((review.purpose, review) for review in reviews)
    imported = [review for review in purposes["first"] if review.imported]
    planned = grouped((item.reviews, item.case) for item in items)

    def count(chosen: Iterable[ReviewRow]) -> int:
        return Traced.of(case_of[review.item] for review in chosen)

    return ReportedProgress(
        cases=Traced.of(set(case_of.values())),
        groups=Traced.of(one_each((item.group, item.case) for item in items)),
        answers=Traced.of(answer.case for answer in snapshot.answers),
        items=Traced.of(case_of.values()),
        settled=Traced.of(states["settled"]),
        waiting=Traced.of(states["waiting"]),
        disputed=Traced.of(states["disputed"]),
        unanswerable=Traced.of(states["unanswerable"]),
        finished=len(states["settled"]) + len(states["unanswerable"]),
        items_by_reviews=tuple((number, Traced.of(planned[number])) for number in sorted(planned)),
        reviewers=len({review.reviewer for review in reviews}),
        first_reviews=count(purposes["first"]),
        imported=count(imported),
        imported_items=Traced.of(case_of[item] for item in {row.item for row in imported}),
        repeats=count(purposes["repeat"]),
        second_reviews=count(purposes["second"]),
        adjudications=count(purposes["adjudication"]),
        corrected=count(review for review in reviews if review.revision > 1),
        marks=len(snapshot.marks),
    )


def describe_lineage(snapshot: Snapshot) -> Lineage | None:
    if not snapshot.lineage:
        return None
    counts = {name: _counts(snapshot, name) for name in ("split", "source", "version")}
    return Lineage(
        {name: rows for name, rows in counts.items() if rows},
        sum(row.split == HIDDEN for row in snapshot.lineage),
        snapshot.has_hidden_text,
    )


def _counts(snapshot: Snapshot, column: str) -> tuple[Count, ...]:
    values = {row.case: value for row in snapshot.lineage if (value := getattr(row, column))}
    if not values:
        return ()
    imported = Counter(values.values())
    reviewed = grouped((values.get(case, ""), case) for case in {i.case for i in snapshot.items})
    in_order = sorted(imported, key=lambda value: (-imported[value], value))
    rows = [Count(v, imported[v], Traced.of(reviewed[v])) for v in in_order[:_MOST_VALUES]]
    if rest := in_order[_MOST_VALUES:]:
        put = Traced.of(case for value in rest for case in reviewed[value])
        rows.append(Count(f"{len(rest):,} more", sum(imported[value] for value in rest), put))
    if blank := snapshot.study.cases_imported - len(values):
        rows.append(Count("Not stated", blank, Traced.of(reviewed[""])))
    return tuple(rows)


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

    def fate(item: ItemRow) -> str:
        if item.item not in reviewed:
            return "No first review"
        if item.item not in still_reviewed:
            return "Reviewed only by excluded reviewers"
        if item.state == "unanswerable":
            return "Declared unanswerable"
        return "Nobody could judge it" * (item.item not in judged)

    cases = grouped((fate(item), item.case) for item in snapshot.items)
    analysed = Traced.of(cases.pop("", ()))
    fates: dict[str, int] = {why: Traced.of(own) for why, own in cases.items()}
    set_aside = study.answers_excluded + study.answers_held
    what = "Cases" if study.case_alone else "Answers"
    unseen = "Not released, or in no remaining item"
    if snapshot.analysis.is_exam:
        unseen = "Needed no reviewer, or not released"
    not_put = {
        "Left out by the key holder": study.answers_excluded,
        "Held, as they could not be blinded": study.answers_held,
        unseen: max(study.answers_imported - set_aside - len(snapshot.answers), 0),
    }
    voided = {
        "Annulled after an objection": study.items_annulled,
        "Replaced by a new item": study.items_reviewed_again,
    }
    put = Traced.of(answer.case for answer in snapshot.answers)
    # The snapshot does not say which cases the others were of.
    imported = put if put == study.answers_imported else study.answers_imported
    released = len(snapshot.items) + sum(voided.values())
    if not any(voided.values()):
        released = Traced.of(item.case for item in snapshot.items)
    return (
        _stage(f"{what} imported", imported, not_put),
        Stage(f"{what} put to reviewers", put),
        _stage("Items released", released, voided | fates),
        Stage("Items analysed", analysed),
    )


def _stage(label: str, count: int, left: dict[str, int]) -> Stage:
    return Stage(label, count, tuple((why, number) for why, number in left.items() if number))
