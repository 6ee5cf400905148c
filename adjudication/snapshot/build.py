"""Taking a snapshot, whole or in parts: of one moment, and with the look on the record."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection

from adjudication.disputes.counted import counted_reviews, released_items
from adjudication.snapshot import tables
from adjudication.snapshot.numbering import Numbering
from adjudication.snapshot.rows import Builder
from adjudication.stats.economy import collector_paused
from annotate.errors import Refusal
from cases import key
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.models import Assignment, Plan, Review

_ITEMS_AT_ONCE = 500


def is_large(study: Study) -> bool:
    counted = Assignment.objects.counted().filter(reviewer__study=study)
    return counted[: settings.LARGE_STUDY_REVIEWS].count() == settings.LARGE_STUDY_REVIEWS


def take_snapshot(
    study: Study, actor: Member | None, interim_reason: str | None = None
) -> tables.Snapshot:
    """The study as this moment allows it to be seen.

    Until unblinding, cases go by random numbers and free text is left out, since either could tie
    a system's code to an answer that someone has read.
    """
    with _reading(study, actor, interim_reason) as builder, collector_paused():
        return builder.whole()


def snapshot_with_links(study: Study, actor: Member | None) -> tuple[tables.Snapshot, tables.Links]:
    with _reading(study, actor, None) as builder, collector_paused():
        snapshot = builder.whole()
        names = builder.answer_names, builder.review_names
        return snapshot, tables.Links(*({name: pk for pk, name in n.items()} for n in names))


@contextmanager
def snapshot_in_parts(
    study: Study, actor: Member | None, *, with_marks: bool = False
) -> Iterator[Iterator[tables.Snapshot]]:
    """One snapshot, a few hundred items at a time, so that no study is too large to export.

    A part holds its items with their answers, criteria, reviews, ratings and verdicts.
    """
    with _reading(study, actor, None) as builder:
        yield (builder.part(lot, with_marks=with_marks) for lot in _lots(builder.study))


def snapshot_of_latest(study: Study, actor: Member | None, items: int) -> tables.Snapshot:
    """One part, with the items that were reviewed last."""
    with _reading(study, actor, None) as builder:
        # By review, whose ids follow time. An item has up to six, and perhaps some repeats.
        reviews = Review.objects.filter(assignment__in=counted_reviews(study)).order_by("-pk")
        latest = dict.fromkeys(reviews.values_list("assignment__item", flat=True)[: 8 * items])
        return builder.part(list(latest)[:items])


@contextmanager
def reading_for_a_look(study: Study) -> Iterator[Callable[[], tables.Snapshot]]:
    """Every read within it sees the same state as the snapshot."""
    disclosure = key.disclose_for_a_look(study)
    with _one_moment(), closing(Numbering()) as answer_numbers, collector_paused():
        yield Builder(study, disclosure, answer_numbers).whole


@contextmanager
def _reading(study: Study, actor: Member | None, interim_reason: str | None) -> Iterator[Builder]:
    study = Study.objects.get(pk=study.pk)
    if study.state == Study.State.DRAFT:
        raise Refusal("This study has not opened yet, so there is nothing to report.")
    disclosure = key.disclose_for_results(study, actor, interim_reason)
    record(study, actor, "snapshot.taken", systems=disclosure.shown)
    with _one_moment(), closing(Numbering()) as answer_numbers:
        yield Builder(study, disclosure, answer_numbers)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Make every read see the same state, without holding up a reviewer."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        # Not `atomic`: on SQLite that would take the write lock.
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _lots(study: Study) -> Iterator[list[int]]:
    plans = Plan.objects.filter(batch__study=study, state=Plan.State.RELEASED)
    for plan in plans.order_by("number").values_list("pk", flat=True):
        items, last = released_items(study).filter(plan=plan).order_by("number"), -1
        while lot := dict(
            items.filter(number__gt=last).values_list("number", "pk")[:_ITEMS_AT_ONCE]
        ):
            yield list(lot.values())
            last = max(lot)
