"""Who the reviewers were, in totals only, how they matched their cases, and whether they tired."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import median

from adjudication.document.counts import Traced
from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import ReviewerRow, ReviewRow, Snapshot
from adjudication.stats.means import Share, shares, summed_by_case
from annotate.grouping import grouped

# With fewer, a total says too much about the person behind a pseudonym.
FEWEST_DESCRIBED = 3
_FROM = (1, 6, 11, 21)
_LABELS = ("1 to 5", "6 to 10", "11 to 20", "21 and later")


@dataclass(frozen=True)
class Tally:
    counts: tuple[tuple[str, int], ...]  # the commonest first
    not_stated: int


@dataclass(frozen=True)
class Years:
    median: float
    least: int
    most: int
    stated: int


@dataclass(frozen=True)
class Profile:
    professions: Tally
    specialties: Tally  # a reviewer may have several
    countries: Tally
    years: Years | None
    passed_test: int
    failed_test: int
    untested: int


@dataclass(frozen=True)
class Matching:
    matched: int
    total: int  # first reviews of cases that name one
    share: float | None


@dataclass(frozen=True)
class Panel:
    invited: int
    reviewed: int
    profile: Profile | None  # of those who reviewed; None where they are too few
    specialty: Matching
    language: Matching
    imported: int  # raters, who are in none of the above; nor is a pilot's key holder


@dataclass(frozen=True)
class Stretch:
    places: str  # in the sitting
    reviews: int
    median_seconds: float
    agreement: Share  # of pairings of these reviews' responses with a co-reviewer's


def describe_panel(whole: Snapshot, counted: Sequence[ReviewRow]) -> Panel:
    # Excluded reviewers stay in the totals: the gap that they left would show who they are.
    authors = {review.reviewer for review in whole.reviews}
    invited = [row for row in whole.reviewers if not (row.imported or row.unblinded)]
    members = [row for row in invited if row.reviewer in authors]
    firsts = [review for review in counted if review.purpose == "first"]
    return Panel(
        invited=len(invited),
        reviewed=len(members),
        profile=_profile(members) if len(members) >= FEWEST_DESCRIBED else None,
        specialty=_matching(review.specialty_matched for review in firsts),
        language=_matching(review.language_matched for review in firsts),
        imported=sum(row.imported and row.reviewer in authors for row in whole.reviewers),
    )


def _profile(members: list[ReviewerRow]) -> Profile:
    years = [row.years_in_practice for row in members if row.years_in_practice is not None]
    tests = Counter(row.qualified for row in members)
    return Profile(
        professions=_tally([row.profession] for row in members),
        specialties=_tally(row.specialties for row in members),
        countries=_tally([row.country] for row in members),
        years=Years(median(years), min(years), max(years), len(years)) if years else None,
        passed_test=tests[True],
        failed_test=tests[False],
        untested=tests[None],
    )


def _tally(answers: Iterable[Iterable[str]]) -> Tally:
    """Reviewers type these, so spellings that differ only in case are one entry."""
    stated = [{t.strip().casefold(): t.strip() for t in texts if t.strip()} for texts in answers]
    spellings = grouped(spelling for answer in stated for spelling in answer.items())
    counts = [(min(texts), len(texts)) for texts in spellings.values()]
    return Tally(tuple(sorted(counts, key=lambda entry: (-entry[1], entry[0]))), stated.count({}))


def _matching(outcomes: Iterable[bool | None]) -> Matching:
    known = [outcome for outcome in outcomes if outcome is not None]
    return Matching(sum(known), len(known), sum(known) / len(known) if known else None)


def fatigue_of(snapshot: Snapshot, units: dict[str, list[Unit]]) -> tuple[Stretch, ...]:
    """Of first reviews made here, on the key questions or, with none, on all that are closed."""
    made_here = [row for row in snapshot.reviews if row.purpose == "first" and not row.imported]
    stretches = [(max(bisect_right(_FROM, r.place_in_sitting) - 1, 0), r) for r in made_here]
    stretch_of = {(row.item, row.reviewer): stretch for stretch, row in stretches}
    seconds = grouped((stretch, row.seconds) for stretch, row in stretches)
    case_of = {item.item: item.case for item in snapshot.items}
    cases = grouped((stretch, case_of[row.item]) for stretch, row in stretches)
    closed = [row for row in snapshot.questions if row.type not in ("text", "number")]
    pairings = (
        (unit.group, stretch_of[unit.item.item, one], unit.first[one] == unit.first[other], 1)
        for question in [row for row in closed if row.key] or closed
        for unit in units[question.name]
        for one, other in permutations(unit.first, 2)
        if (unit.item.item, one) in stretch_of
    )
    tables = summed_by_case((item.group for item in snapshot.items), len(_FROM), pairings)
    agreement = shares(*tables, snapshot.study.bootstrap_seed)
    return tuple(
        Stretch(_LABELS[stretch], Traced.of(cases[stretch]), median(times), agreement[stretch])
        for stretch, times in sorted(seconds.items())
    )
