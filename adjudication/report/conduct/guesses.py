"""Whether reviewers could tell who wrote the answers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from adjudication.document.counts import Traced, behind, one_each
from adjudication.report.ratings.units import CHOICES_OF_ANSWER, Unit
from adjudication.report.results.ballots import points
from adjudication.report.results.scores import number_for
from adjudication.snapshot.tables import GuessRow, QuestionRow, Snapshot, Value
from adjudication.stats.blinding import (
    BANG_MARGIN,
    BlindingVerdict,
    Offered,
    blinding_verdict,
    measure_blinding,
)
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share, means, proportions, shares, summed_by_case
from annotate.grouping import grouped

CUES_SHOWN = 15
_Counter = Callable[[Iterable[GuessRow]], int]


@dataclass(frozen=True)
class Source:
    name: str
    guessed_as: tuple[int, ...]  # each source in order, then "don't know"
    guesses: int
    bang: Estimate


@dataclass(frozen=True)
class GuessCount:
    label: str
    guesses: int
    right: int
    wrong: int
    dont_know: int


@dataclass(frozen=True)
class RatingsUnderGuess:
    guess: str | None
    ratings: int
    # Of a scale or number; else the share of "yes", of severe harm, or of votes won (ties half).
    mean: Estimate


@dataclass(frozen=True)
class RatingsByGuess:
    question: QuestionRow
    guesses: tuple[RatingsUnderGuess, ...]


@dataclass(frozen=True)
class Guesses:
    total: GuessCount
    left_out: int  # the true source or the guess was not among the options
    cases: int
    verdict: BlindingVerdict
    bang_mean: Estimate
    james: Estimate
    dont_know_share: Share
    sources: tuple[Source, ...]
    by_reviewer: tuple[GuessCount, ...]
    by_confidence: tuple[GuessCount, ...]
    by_cue: tuple[GuessCount, ...]  # the commonest
    cues_not_shown: int
    ratings: tuple[RatingsByGuess, ...]
    in_line_ups: int = 0  # The others were among options or kinds.
    among_some: bool = False  # Not every guess offered every source.

    @property
    def right_but_untested(self) -> bool:
        """Guesses that are all right leave no interval, which must not read as reassurance."""
        index, mostly_right = self.bang_mean, 2 * self.total.right > self.total.guesses
        return mostly_right and index.ci is None and (index.value or 0) > BANG_MARGIN


def describe_guesses(snapshot: Snapshot, units: dict[str, list[Unit]]) -> Guesses | None:
    """None before unblinding, and where nobody guessed."""
    if snapshot.study.state != "unblinded" or not snapshot.guesses:
        return None
    seed = snapshot.study.bootstrap_seed
    every = snapshot.study.guess_options
    offered = {source for row in snapshot.guesses for source in row.offered or every}
    sources = sorted(sorted(offered), key=str.casefold) if snapshot.guesses[0].offered else every
    columns = (*sources, None)
    group_of = {a: item.group for item in snapshot.items for a in (item.answer_1, item.answer_2)}
    guesses = [
        row for row in _of_own_source(snapshot) if row.truth in sources and row.guess in columns
    ]
    rows = {group: row for row, group in enumerate(sorted({group_of[g.answer] for g in guesses}))}
    tables = np.zeros((len(rows), len(sources), len(columns)))
    offers = []
    for guess in guesses:
        row, truth = rows[group_of[guess.answer]], sources.index(guess.truth)
        tables[row, truth, columns.index(guess.guess)] += 1
        named = None if guess.guess is None else sources.index(guess.guess)
        offers.append(Offered(row, truth, named, [*map(sources.index, guess.offered or every)]))

    indices = measure_blinding(tables, seed, offers)
    by_column, case_of = tables.sum(axis=1), {row.answer: row.case for row in snapshot.answers}

    def count(chosen: Iterable[GuessRow]) -> int:
        return Traced.of(case_of[guess.answer] for guess in chosen)

    def source(name: str, bang: Estimate) -> Source:
        named = grouped((guess.guess, guess) for guess in guesses if guess.truth == name)
        counts = tuple(count(named[column]) for column in columns)
        return Source(name, counts, Traced.of(behind(*counts)), bang)

    confidence = {count.label: count for count in _count_by(guesses, count, lambda g: g.confidence)}
    cues = sorted(
        _count_by(guesses, count, lambda g: g.cue.strip()), key=lambda count: -count.guesses
    )
    return Guesses(
        total=_count("All", guesses, count),
        left_out=len(snapshot.guesses) - len(guesses),
        cases=Traced.of(one_each((group_of[g.answer], case_of[g.answer]) for g in guesses)),
        verdict=blinding_verdict(indices.bang_mean),
        bang_mean=indices.bang_mean,
        james=indices.james,
        dont_know_share=shares(by_column[:, -1:], by_column.sum(axis=1, keepdims=True), seed)[0],
        sources=tuple(map(source, sources, indices.bang)),
        by_reviewer=tuple(_count_by(guesses, count, lambda g: g.reviewer)),
        by_confidence=tuple(confidence[c] for c in ("low", "medium", "high") if c in confidence),
        by_cue=tuple(cues[:CUES_SHOWN]),
        cues_not_shown=len(cues[CUES_SHOWN:]),
        ratings=tuple(
            _ratings_by_guess(question, units[question.name], guesses, columns, seed)
            for question in snapshot.questions
            if question.type == "preference" or _scores_an_answer(question)
        ),
        in_line_ups=sum(guess.by == "line_up" for guess in guesses),
        among_some=any(len(each.offered) < len(sources) for each in offers),
    )


def _of_own_source(snapshot: Snapshot) -> Iterator[GuessRow]:
    """An earlier version made a late system take a rival's name, under which it must not count."""
    system_of = {row.answer: row.system for row in snapshot.answers}
    names = set(system_of.values())
    for row in snapshot.guesses:
        is_rival = row.by == "option" and row.truth in names and row.truth != system_of[row.answer]
        if not (is_rival and row.offered):
            yield row


def count_after_guessing(snapshot: Snapshot) -> int | None:
    """The first reviews by reviewers who had already guessed, and are not excluded."""
    if (later := snapshot.reviews_after_guessing) is None:
        return None
    return sum(later[reviewer] for reviewer in later.keys() - snapshot.excluded)


def _scores_an_answer(question: QuestionRow) -> bool:
    scored = question.type in ("scale", "number", "yes_no", "harm")
    return scored and question.about == "answer" and not question.per_criterion


def _count(label: str, guesses: list[GuessRow], count: _Counter) -> GuessCount:
    outcomes = grouped((None if g.guess is None else g.guess == g.truth, g) for g in guesses)
    right, wrong, dont_know = (count(outcomes[each]) for each in (True, False, None))
    return GuessCount(label, count(guesses), right, wrong, dont_know)


def _count_by(
    guesses: list[GuessRow], count: _Counter, label_of: Callable[[GuessRow], str | None]
) -> list[GuessCount]:
    labelled = grouped((label, guess) for guess in guesses if (label := label_of(guess)))
    return [_count(label, labelled[label], count) for label in sorted(labelled)]


def _ratings_by_guess(
    question: QuestionRow,
    units: list[Unit],
    guesses: list[GuessRow],
    columns: tuple[str | None, ...],
    seed: int,
) -> RatingsByGuess:
    """Each reviewer's own first ratings of the answers that they guessed about."""
    column_of = {(guess.answer, guess.reviewer): columns.index(guess.guess) for guess in guesses}
    given = [
        (unit.item, column, number)
        for unit in units
        for reviewer, value in unit.first.items()
        for answer, number in _numbers(question, unit, value)
        if (column := column_of.get((answer or "", reviewer))) is not None
    ]
    counts = ((item.group, column, number, 1) for item, column, number in given)
    tables = summed_by_case((item.group for item, *_ in given), len(columns), counts)
    found = (means if question.has_mean else proportions)(*tables, seed)
    cases = grouped((column, item.case) for item, column, _ in given)
    rows = (RatingsUnderGuess(columns[at], Traced.of(cases[at]), found[at]) for at in sorted(cases))
    return RatingsByGuess(question, tuple(rows))


def _numbers(question: QuestionRow, unit: Unit, value: Value) -> list[tuple[str | None, float]]:
    """What one rating gives each answer that it is about."""
    match question.type:
        case "preference":
            return [(unit.item.answer(t), points(question, value, t)) for t in CHOICES_OF_ANSWER]
        case "harm":
            return [(unit.answer, int(value) >= question.severe_threshold)]
    return [(unit.answer, number_for(question)(value))]
