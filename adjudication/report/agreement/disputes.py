"""Where first reviewers differed, how often that led to a third expert, and what came of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat

from adjudication.document.counts import Traced, one_each, traced
from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import CANNOT_JUDGE, ItemRow, QuestionRow, Snapshot, Value
from adjudication.stats.means import Share, shares, summed_by_case

MOST_LISTED = 10
_Spot = tuple[str, int | None]  # a case, and perhaps one of its criteria


@dataclass(frozen=True)
class DisputeRates:
    """Each is a share of the items whose first reviews are all in."""

    disagreement: Share  # on a key question; of those items with two or more first reviews
    harm: Share  # at the escalation level or worse, which may be below severe
    disputed: Share  # for any cause
    adjudicated: Share  # disputed, and a third expert has reviewed the item
    unjudged: int  # items that "cannot judge" takes out of either of the first two
    lost: int = 0  # left out, as they were settled with a reviewer who is excluded


@dataclass(frozen=True)
class Escalation:
    question: QuestionRow
    label: str  # of the least harm that always goes to a third expert


@dataclass(frozen=True)
class Hotspot:
    case: str
    differed: int
    compared: int  # one for each question, item and answer with two or more first ratings
    criterion: int | None = None
    text: str = ""  # the criterion's; empty until unblinding


@dataclass(frozen=True)
class Contested:
    overturned: Share  # of the items that a third expert settled
    key_only: bool  # The cases are ranked on the key questions, and not on all.
    cases: tuple[Hotspot, ...]
    cases_differing: int
    criteria: tuple[Hotspot, ...]
    criteria_differing: int


def dispute_rates(snapshot: Snapshot, lost_a_review: set[str]) -> DisputeRates:
    """`lost_a_review` names the items that were settled with an excluded reviewer's review."""
    firsts = Counter(review.item for review in snapshot.reviews if review.purpose == "first")
    compared = [item for item in snapshot.items if item.state != "waiting" and firsts[item.item]]
    reviewed = {item.item for item in compared}
    keys = {question.name for question in snapshot.questions if question.key}
    harms = {question.name for question in snapshot.questions if question.escalate_from}
    several = {item for item in reviewed if firsts[item] >= 2}
    # Where too few could judge, the absence of a dispute shows nothing.
    no_comparison = several & _unjudged(snapshot, keys, 2)
    no_harm_rating = reviewed & _unjudged(snapshot, harms, 1)
    several -= no_comparison
    # Such an item's dispute may have rested on that review; as undisputed, it would lower a rate.
    known = reviewed - lost_a_review
    lost = {item.item for item in snapshot.items if item.state != "waiting"} & lost_a_review
    disputed = {dispute.item for dispute in snapshot.disputes}
    thirds = {review.item for review in snapshot.reviews if review.purpose == "adjudication"}
    rates = [
        ({row.item for row in snapshot.disputes if row.disagreement}, several & known),
        ({row.item for row in snapshot.disputes if row.harm}, reviewed - no_harm_rating),
        (disputed, known),
        (disputed & thirds, known),
    ]
    seed = snapshot.study.bootstrap_seed
    disagreement, harm, any_cause, adjudicated = _shares_of(compared, rates, seed)
    unjudged = len(no_comparison | no_harm_rating)
    return DisputeRates(disagreement, harm, any_cause, adjudicated, unjudged, len(lost))


def _shares_of(
    items: list[ItemRow], rates: list[tuple[set[str], set[str]]], seed: int
) -> list[Share]:
    """Each rate names the items to which it happened, and those among which it is counted."""
    counts = (
        (item.group, column, item.item in happened, 1)
        for item in items
        for column, (happened, among) in enumerate(rates)
        if item.item in among
    )
    found = shares(*summed_by_case((item.group for item in items), len(rates), counts), seed)

    def with_cases(share: Share, happened: set[str], among: set[str]) -> Share:
        own = [item for item in items if item.item in among]
        return traced(
            share,
            count=(item.case for item in own if item.item in happened),
            total=(item.case for item in own),
            cases=one_each((item.group, item.case) for item in own),
        )

    return [with_cases(share, *rate) for share, rate in zip(found, rates, strict=True)]


def _unjudged(snapshot: Snapshot, questions: set[str], needed: int) -> set[str]:
    """Items on which "cannot judge" leaves each of these questions too few first ratings."""
    ratings = [rating for rating in snapshot.ratings if rating.question in questions]
    if not (unable := {rating.review for rating in ratings if rating.value == CANNOT_JUDGE}):
        return set()
    firsts = [row for row in snapshot.reviews if row.purpose == "first"]
    doubtful = {row.item for row in firsts if row.review in unable}
    item_of = {row.review: row.item for row in firsts if row.item in doubtful}
    judged = Counter(
        (item_of[r.review], r.question, r.target, r.criterion)
        for r in ratings
        if r.review in item_of and r.value != CANNOT_JUDGE
    )
    enough = {item for (item, *_), count in judged.items() if count >= needed}
    return doubtful - enough


def escalations(snapshot: Snapshot) -> tuple[Escalation, ...]:
    return tuple(
        Escalation(row, next(o.label for o in row.options if int(o.value) >= row.escalate_from))
        for row in snapshot.questions
        if row.escalate_from is not None
    )


def describe_contested(
    snapshot: Snapshot, units: dict[str, list[Unit]], lost_a_review: set[str]
) -> Contested:
    # Two numbers nearly always differ, and a margin would count its winner again.
    closed = [q for q in snapshot.questions if q.type not in ("text", "number") and not q.margin_of]
    keys = [question for question in closed if question.key]
    rated = (unit for question in keys or closed for unit in units[question.name])
    cases = _ranked((((unit.item.case, None), [*unit.first.values()]) for unit in rated), {})
    criteria = _criteria(snapshot) if any(q.per_criterion for q in closed) else []
    return Contested(
        overturned=_overturned(snapshot, units, lost_a_review),
        key_only=bool(keys),
        cases=tuple(cases[:MOST_LISTED]),
        cases_differing=Traced.of(row.case for row in cases),
        criteria=tuple(criteria[:MOST_LISTED]),
        criteria_differing=Traced.of(row.case for row in criteria),
    )


def _criteria(snapshot: Snapshot) -> list[Hotspot]:
    case_of = {item.item: item.case for item in snapshot.items}
    item_of = {row.review: row.item for row in snapshot.reviews if row.purpose == "first"}
    checklists = {row.name for row in snapshot.questions if row.per_criterion and not row.per_step}
    given = defaultdict(list)
    for row in snapshot.ratings:
        if row.question in checklists and row.review in item_of and row.value != CANNOT_JUDGE:
            given[item_of[row.review], row.criterion, row.question, row.target].append(row.value)
    return _ranked(
        (((case_of[item], criterion), values) for (item, criterion, *_), values in given.items()),
        {(row.case, row.number): row.text for row in snapshot.criteria},
    )


def _ranked(rated: Iterable[tuple[_Spot, list[Value]]], texts: dict[_Spot, str]) -> list[Hotspot]:
    several = [(key, values) for key, values in rated if len(values) >= 2]
    compared = Counter(key for key, _ in several)
    differed = Counter(key for key, values in several if len(set(values)) > 1)
    order = sorted(differed, key=lambda key: (-differed[key], compared[key], key))
    return [
        Hotspot(
            at[0],
            Traced(differed[at], repeat(at[0], differed[at])),
            Traced(compared[at], repeat(at[0], compared[at])),
            at[1],
            texts.get(at, ""),
        )
        for at in order
    ]


def _overturned(snapshot: Snapshot, units: dict[str, list[Unit]], lost: set[str]) -> Share:
    thirds = {row.item for row in snapshot.reviews if row.purpose == "adjudication"} - lost
    thirds &= {dispute.item for dispute in snapshot.disputes}
    settled = [item for item in snapshot.items if item.item in thirds and item.state == "settled"]
    heard = (unit for found in units.values() for unit in found if unit.item.item in thirds)
    changed = {unit.item.item for unit in heard if _overturns(unit)}
    return _shares_of(settled, [(changed, thirds)], snapshot.study.bootstrap_seed)[0]


def _overturns(unit: Unit) -> bool:
    """Siding with one of two reviewers who differ breaks a tie, and overturns nothing."""
    if (final := unit.adjudicated_value) is None or not unit.first:
        return False
    given = Counter(unit.first.values())
    commonest, votes = given.most_common(1)[0]
    return final != commonest if 2 * votes > len(unit.first) else final not in given
