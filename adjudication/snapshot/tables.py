"""The shape of a snapshot. Every id in it is made for the snapshot and is no database id."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Target = Literal["pair", "answer_1", "answer_2"]
# Scales and harm are whole numbers; the rest are strings. A preference is "answer_1", "answer_2",
# "tie" or "both_bad": the item's answers, never the sides of a screen.
Value = int | str


@dataclass(frozen=True)
class StudyFacts:
    title: str
    state: Literal["open", "locked", "unblinded"]
    kind: Literal["pairwise", "rubric"]
    simulated: bool
    # What `AnswerRow.system` holds: nothing while open, codes once locked, names once unblinded.
    systems_shown: Literal["none", "codes", "names"]
    coordinator_blind: bool
    style: Literal["uniform", "plain", "verbatim"]
    normaliser_version: int
    bootstrap_seed: int
    planning_seed: str | None  # secret until unblinding
    taken_at: datetime
    launched_at: datetime
    locked_at: datetime | None
    unblinded_at: datetime | None
    early_lock_reason: str  # given when the study was locked with work unfinished
    cases_imported: int
    answers_imported: int
    answers_held: int  # still waiting for the key holder
    answers_edited: int  # blinded by the key holder's own edit
    answers_excluded: int  # left out by the key holder
    blinding_rules: int
    answers_changed_by_rules: int
    rules_listed: tuple[tuple[str, str], ...]  # phrase and replacement; empty until unblinding
    items_with_changed_text: int  # whose reviewers saw different versions of a blinded text
    sources_recognised: int  # assignments handed back with "I know who wrote this"
    guesses_made: int
    guess_options: tuple[str, ...]  # empty until unblinding


@dataclass(frozen=True)
class Option:
    value: Value
    label: str


@dataclass(frozen=True)
class QuestionRow:
    """One question. Multiple choice comes as one yes/no question an option, named `name.option`."""

    name: str
    label: str
    type: Literal["preference", "scale", "yes_no", "choice", "harm", "text"]
    about: Literal["pair", "answer"]
    # In scale order. yes_no: "no", "yes". harm: 0 (none) to 4 (death). text: none.
    options: tuple[Option, ...]
    # Which end is good; for a preference, "high" means that the chosen answer wins.
    favourable: Literal["high", "low"] | None
    key: bool  # a difference opens a dispute
    primary: bool  # pre-specified, so it may name a winner
    severe_from: int | None  # harm only: the least value that counts as severe


@dataclass(frozen=True)
class AnswerRow:
    """An answer that is part of at least one item."""

    answer: str
    case: str
    system: str | None
    words: int
    words_removed: int


@dataclass(frozen=True)
class ItemRow:
    item: str
    case: str
    group: str  # the unit of resampling
    batch: int
    answer_1: str
    answer_2: str | None
    # "waiting" lacks a first review; "disputed" lacks its third opinion.
    state: Literal["waiting", "disputed", "settled"]


@dataclass(frozen=True)
class ReviewRow:
    """The latest revision of a review that counts. A repeat is of the same reviewer and item."""

    review: str
    item: str
    reviewer: str  # a pseudonym
    purpose: Literal["first", "repeat", "adjudication"]
    left: Literal["answer_1", "answer_2"] | None  # None where one answer is shown
    form_version: int
    submitted_at: datetime
    seconds: float


@dataclass(frozen=True)
class RatingRow:
    """An optional question left blank has no row. Free text has none until unblinding."""

    review: str
    question: str
    target: Target
    value: Value


@dataclass(frozen=True)
class DisputeRow:
    item: str
    disagreement: bool
    harm: bool


@dataclass(frozen=True)
class VerdictRow:
    """The method "worst" takes the higher of two harm ratings; a "split" has no value."""

    item: str
    question: str
    target: Target
    value: Value | float | None
    method: Literal["agreement", "mean", "majority", "adjudication", "worst", "split"]


@dataclass(frozen=True)
class GuessRow:
    """A guess at who wrote one answer. There are no rows until unblinding."""

    answer: str
    reviewer: str
    guess: str | None  # None is "don't know"
    truth: str
    confidence: Literal["low", "medium", "high"] | None
    cue: str


@dataclass(frozen=True)
class DisclosureRow:
    """A look at the key or the results before its time."""

    kind: Literal["emergency", "interim_look"]
    at: datetime
    reason: str


@dataclass(frozen=True)
class Snapshot:
    study: StudyFacts
    questions: tuple[QuestionRow, ...]
    answers: tuple[AnswerRow, ...]
    items: tuple[ItemRow, ...]
    reviews: tuple[ReviewRow, ...]
    ratings: tuple[RatingRow, ...]
    disputes: tuple[DisputeRow, ...]
    verdicts: tuple[VerdictRow, ...]
    guesses: tuple[GuessRow, ...]
    disclosures: tuple[DisclosureRow, ...]
