"""Finding cases in a casebook. A list neither shows nor searches a hidden case's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from adjudication.casebook.filters import Filters, words_in
from adjudication.casebook.keeping import judged_in, require_unblinded
from adjudication.casebook.material import excerpt_of
from adjudication.casebook.shapes import JudgedCase, Quote
from adjudication.models import Casebook
from cases import key
from cases.importing.splits import HIDDEN
from cases.models import Case, Member
from cases.studies.changes import record
from reviews.panel.readers import CASE_READ

_ORDERS = {"harm": "-severity", "disagreement": "-disagreement", "case": "label_place"}


class Hit(NamedTuple):
    entry: int
    label: str


@dataclass(frozen=True)
class Line:
    number: int
    excerpt: str
    hidden: bool
    judged: JudgedCase
    quotes: list[Quote] = field(default_factory=list)  # on the fault that was asked for
    counts: float | None = None


def choices_in(book: Casebook) -> dict[str, dict[str, str]]:
    """By filter: the values that it takes, with their labels."""
    return {name: dict(values) for name, values, _ in book.choices}


def telling_filters(book: Casebook) -> list[str]:
    """Those that can tell some of this study's cases from others."""
    return [name for name, _, tells in book.choices if tells]


def find_cases(
    book: Casebook, filters: Filters, counted: Mapping[str, float] | None = None
) -> list[Hit]:
    """All that match, in order. With `counted`, only the cases whose labels it has."""
    entries = book.entries.order_by(_ORDERS.get(filters.sort, "place"), "place")
    for tag in filters.tags():
        entries = entries.filter(tags__contains=tag)
    for word in words_in([filters.search]):
        entries = entries.filter(words__contains=word)
    # Not in the query, which cannot take tens of thousands of labels.
    rows = entries.values_list("pk", "label")
    hits = [Hit(*row) for row in rows if counted is None or row[1] in counted]
    if sought := filters.search.strip().casefold():
        hits.sort(key=lambda hit: hit.label.casefold() != sought)
    return hits


def lines_of(
    book: Casebook,
    actor: Member,
    hits: Sequence[Hit],
    filters: Filters,
    counted: Mapping[str, float] | None = None,
) -> list[Line]:
    """For one page of hits."""
    _disclose(book, actor)
    entries = book.entries.select_related("case").defer("words", "tags")
    found = {entry.pk: entry for entry in entries.filter(pk__in=[hit.entry for hit in hits])}
    lines = {
        entry.case_id: line_of(
            entry.case, judged_in(entry), filters, (counted or {}).get(hit.label)
        )
        for hit in hits
        if (entry := found.get(hit.entry))
    }
    for case in (case for case, line in lines.items() if line.quotes):
        record(actor.study, actor, CASE_READ, case=case)
    return list(lines.values())


def line_of(case: Case, judged: JudgedCase, filters: Filters, counts: float | None = None) -> Line:
    if case.split == HIDDEN:
        return Line(case.number, "", True, judged, [], counts)
    excerpt = excerpt_of(case, is_exam=judged.key is not None)
    answers = (each for name, each in judged.answers.items() if filters.system in ("", name))
    quotes = [quote for answer in answers for quote in answer.faults.get(filters.fault, ())]
    return Line(case.number, excerpt, False, judged, quotes, counts)


def neighbours(
    book: Casebook, hits: Sequence[Hit], label: str
) -> tuple[int, int | None, int | None]:
    """The case's place among the hits, or 0; and the numbers of those before and after it."""
    place = next((n for n, hit in enumerate(hits, 1) if hit.label == label), 0)
    around = [hits[n].entry if place and 0 <= n < len(hits) else 0 for n in (place - 2, place)]
    numbers = dict(book.entries.filter(pk__in=around).values_list("pk", "case__number"))
    return place, numbers.get(around[0]), numbers.get(around[1])


def faults_by_system(book: Casebook, actor: Member) -> list[dict[str, Any]]:
    _disclose(book, actor)
    return list(book.faults)


def _disclose(book: Casebook, actor: Member) -> None:
    require_unblinded(actor.study, actor)
    assert book.study_id == actor.study_id
    key.disclose_for_results(actor.study, actor)
