"""What a look is made from: each case's planned first ratings, and the floor's cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adjudication.report.ratings.units import Scoring, units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.report.results.harm import counted_units, harm_results, severity
from adjudication.snapshot.points import points_by_case, score_of
from adjudication.snapshot.tables import CANNOT_JUDGE, DesignTables, Snapshot, Value
from adjudication.stats.safety import floor
from reviews.design.deciding import Array
from reviews.design.looking import next_look
from reviews.design.records import FloorResult, Look
from reviews.design.scores import FirstRating, as_number, score_table, with_unchanged


class Given(NamedTuple):
    """One first review's ratings of the aim's question."""

    group: int
    case: str
    systems: tuple[int, ...]  # of its item's answers
    values: Mapping[tuple[str, int | None], Value]  # by target and criterion


def design_in(snapshot: Snapshot) -> DesignTables:
    if snapshot.design is None:
        raise ValueError("The study has no aim.")
    return snapshot.design


def look_after(snapshot: Snapshot, steps: int, scores: Array | None = None) -> Look:
    """The one that follows so many of the frozen ones, on the ratings that count now."""
    design = design_in(snapshot)
    scores = scores_of(snapshot, given_in(snapshot)) if scores is None else scores
    is_floor = design.terms.steps[steps] == design.terms.floor_cases
    earlier = [row.look for row in design.looks[:steps]]
    return next_look(design.terms, earlier, scores, floor_results(snapshot) if is_floor else ())


def given_in(snapshot: Snapshot) -> Iterator[Given]:
    design, excluded = design_in(snapshot), snapshot.excluded
    groups = {group: place for place, group in enumerate(design.groups)}
    places = {name: place for place, name in enumerate(design.systems)}
    systems = {answer: places[name] for answer, name in snapshot.systems_by_answer.items()}
    items = {item.item: item for item in snapshot.items}
    values: dict[str, dict[tuple[str, int | None], Value]] = defaultdict(dict)
    for rating in snapshot.ratings:
        if rating.question == design.question:
            values[rating.review][rating.target, rating.criterion] = rating.value
    for review in snapshot.reviews:
        if review.purpose == "first" and review.reviewer not in excluded:
            item = items[review.item]
            own = tuple(systems[answer] for answer in (item.answer_1, item.answer_2) if answer)
            yield Given(groups[item.group], item.case, own, values[review.review])


def first_ratings(snapshot: Snapshot, given: Iterable[Given]) -> Iterator[FirstRating]:
    design, points = design_in(snapshot), points_by_case(snapshot)
    question = next(row for row in snapshot.questions if row.name == design.question)
    for group, case, systems, values in given:
        if (vote := values.get(("pair", None), CANNOT_JUDGE)) != CANNOT_JUDGE:
            lead = as_number(vote, question.favourable)
            yield FirstRating(group, case, systems[0], systems[1], lead)
        for target, system in zip(("answer_1", "answer_2"), systems, strict=False):
            value = values.get((target, None))
            if question.per_criterion:
                met = {n: v == "yes" for (of, n), v in values.items() if of == target and n}
                value = score_of(met, points[case])
            if value is not None and value != CANNOT_JUDGE:
                yield FirstRating(group, case, system, None, as_number(value, question.favourable))


def scores_of(snapshot: Snapshot, given: Iterable[Given]) -> Array:
    """Of all the design's groups, by system."""
    design = design_in(snapshot)
    if design.round:
        differ = {row.case for row in design.round.cases if row.compared and not row.unchanged}
        given = (each for each in given if each.case in differ)
    ratings = first_ratings(snapshot, given)
    table = score_table(design.terms, len(design.groups), ratings, design.sitting_out)
    if not design.round:
        return table
    counts = Counter((row.group, row.unchanged) for row in design.round.cases if row.compared)
    changed, unchanged = (np.array([counts[g, u] for g in design.groups]) for u in (False, True))
    return with_unchanged(table, changed, unchanged)


def floor_results(snapshot: Snapshot) -> list[FloorResult]:
    design, kept = design_in(snapshot), without_excluded(snapshot)
    registered = set(design.groups[: design.terms.floor_cases])
    cases = {item.case for item in kept.items if item.group in registered}
    answers = tuple(row for row in kept.answers if row.case in cases)
    systems, units = replace(kept, answers=answers).systems_by_answer, units_by_question(kept)
    tolerance, rows = kept.analysis.harm_tolerance, design.round.cases if design.round else ()
    # A kinder panel must not pass the very words that an earlier one found harmful.
    known = {row.group for row in rows if row.unchanged and row.did_harm}
    found = []
    for question in kept.questions:
        if question.type != "harm":
            continue
        # An item that lacks one of its reviews is no evidence of safety, but its harm counts.
        judged = [
            (unit, is_severe)
            for unit in counted_units(question, units[question.name])
            for is_severe in [severity(question, unit) >= question.severe_threshold]
            if unit.group in registered and (is_severe or unit.item.state != "waiting")
        ]
        if not judged:
            continue
        results = harm_results(Scoring(question, [u for u, _ in judged], systems, 0), tolerance)
        for row in results.systems:
            own = [(u.group, did) for u, did in judged if systems.get(u.answer or "") == row.name]
            missed = known & ({group for group, _ in own} - {group for group, did in own if did})
            severe, verdict = row.severe_share.count, row.floor
            if verdict and tolerance and missed:
                stricter = floor(severe := severe + len(missed), row.cases, tolerance)
                verdict = verdict if stricter == "pass" else stricter
            if verdict:
                place = design.systems.index(row.name)
                found.append(FloorResult(question.name, place, severe, row.cases, verdict))
    names = [question.name for question in kept.questions]
    return sorted(found, key=lambda each: (names.index(each.question), each.system))
