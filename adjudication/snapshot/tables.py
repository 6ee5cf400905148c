"""The shape of a snapshot. Every id in it is made for the snapshot and is no database id."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime
from typing import Any, Literal

from adjudication.disputes.rules import Method
from annotate.audit.chain import canonical, sha256
from annotate.wording import counted
from cases.material.answer_file import Origin
from reviews.design.records import Look
from reviews.design.terms import Design, Forecast

Target = Literal["pair", "answer_1", "answer_2"]
# Scales and harm are whole numbers, and a number may have a fraction; the rest are strings. A
# preference is "answer_1", "answer_2", "tie" or "both_bad": the item's answers, never the sides of
# a screen.
Value = int | float | str
# In place of a value, on a question of any type but text. It belongs in no statistic.
CANNOT_JUDGE = "cannot_judge"
CANNOT_JUDGE_LABEL = "Cannot judge"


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
    # Assignments handed back, by reason: "specialty", "conflict", "faulty" or "recognised".
    skips: dict[str, int]
    objections: int
    objections_upheld: int
    items_annulled: int  # after an objection; they and their reviews are in no table
    items_reviewed_again: int  # likewise, but a new item took each one's place
    severe_flags_set_aside: int  # items of either kind that a review had rated as severe harm
    reviews_per_item: int
    double_share: float  # with one review an item: the share that got a second
    pairs: Literal["all", "baseline", "sample"]
    guesses_made: int
    guess_options: tuple[str, ...]  # empty until unblinding
    instructions: str = ""  # to reviewers, as they last stood
    pilot: bool = False
    case_alone: bool = False  # Its answers are blanks, and have no system.
    answers_collected: int = 0  # of those imported: by the study itself, and from no file
    hidden_cases_sent: int = 0  # to a model's endpoint


@dataclass(frozen=True)
class Option:
    value: Value
    label: str


@dataclass(frozen=True)
class Condition:
    """In words: an earlier question, and the responses to it after which another is asked."""

    question: str
    responses: tuple[str, ...]


@dataclass(frozen=True)
class QuestionRow:
    """One question. Multiple choice comes as one yes/no question an option, named `name.option`."""

    name: str
    label: str
    type: Literal["preference", "scale", "yes_no", "choice", "harm", "number", "text"]
    about: Literal["pair", "answer"]
    # In scale order. yes_no: "no", "yes". harm: 0 (none) to 4 (death). number, text: none.
    options: tuple[Option, ...]
    # Which end is good; for a preference, "high" means that the chosen answer wins.
    favourable: Literal["high", "low"] | None
    key: bool  # a difference opens a dispute
    primary: bool  # at the launch and in this wording, so it may name a winner
    severe_from: int | None  # harm only: the least value that counts as severe
    escalate_from: int | None  # harm only: the least value that always opens a dispute
    # The versions of the form that asked it in just this way. A question that an amendment changed
    # is a row of its own from that version on, named `name@2`.
    form_versions: tuple[int, ...]
    limits: tuple[float, float] | None = None  # number only: its minimum and maximum
    unit: str = ""
    condition: Condition | None = None  # Where it was not met, there is no rating.
    # The graded preference whose winner won by this much: 1 slightly, 2 by far. A tie has no
    # margin, and a margin has no verdict.
    margin_of: str | None = None
    per_criterion: bool = False  # a yes/no that is asked of each of the case's own criteria
    # Then `per_criterion` is set too, and each rating's `criterion` is the number of a step.
    per_step: bool = False
    indicator: str | None = None  # its group, if the form names one
    codes: str | None = None  # text only: the classification and edition of its codes
    score_of: str | None = None  # the checklist whose points this sums. Only the report has these.

    @property
    def declared_name(self) -> str:
        """As the protocol has it, whichever wording this is."""
        return self.name.partition("@")[0]

    @property
    def severe_threshold(self) -> int:
        """Where none is declared, any harm counts."""
        return 1 if self.severe_from is None else self.severe_from

    @property
    def has_mean(self) -> bool:
        return self.type in ("scale", "number")

    def follows(self, earlier: "QuestionRow") -> bool:
        """Some version of the form asked it only after certain responses to that one."""
        together = set(self.form_versions) & set(earlier.form_versions)
        return bool(together and self.condition and self.condition.question == earlier.label)


@dataclass(frozen=True)
class CriterionRow:
    """There are no rows while the study is open."""

    case: str
    number: int  # from 1
    text: str  # empty until unblinding
    points: float = 1
    axis: str = ""  # likewise


@dataclass(frozen=True, slots=True)
class MeasureRow:
    """What an answer's file said of it. There are no rows until unblinding."""

    answer: str
    name: str  # confidence (from 0 to 1), tokens, seconds or cost
    value: float


@dataclass(frozen=True, slots=True)
class OriginRow:
    """An answer that the study collected itself. There are no rows until unblinding."""

    answer: str
    origin: Origin


@dataclass(frozen=True, slots=True)
class WorkUpRow:
    """A test or tool in a work-up, or a result. There are no rows until unblinding."""

    answer: str
    kind: Literal["test", "result"]
    names: tuple[str, ...]  # a test's label and its text, by which it may be priced
    simulated: bool
    price: float | None = None  # only where its names are withheld, or it is free


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """An answer that is part of at least one item."""

    answer: str
    case: str
    system: str | None
    words: int
    words_removed: int


@dataclass(frozen=True, slots=True)
class ItemRow:
    item: str
    case: str
    group: str  # the unit of resampling
    batch: int
    answer_1: str
    answer_2: str | None
    # "waiting" lacks a first review, and "disputed" its third expert's last word. "unanswerable" is
    # that last word: the item cannot be judged.
    state: Literal["waiting", "disputed", "settled", "unanswerable"]
    reviews: int  # first reviews planned, from 1 to 5

    def answer(self, target: Value | None) -> str | None:
        """The one that a target or a vote names. None for the pair, or for a tie."""
        if target == "answer_1":
            return self.answer_1
        return self.answer_2 if target == "answer_2" else None


@dataclass(frozen=True)
class ReviewerRow:
    """Everyone who was invited to review. What they did not state is empty or None."""

    reviewer: str  # a pseudonym
    profession: str
    specialties: tuple[str, ...]
    years_in_practice: int | None
    country: str
    languages: tuple[str, ...]
    qualified: bool | None  # None where there is no test, or they have not finished it
    checks_done: int  # Hidden check items, like all training, are in no other table.
    checks_passed: int
    excluded_because: str | None  # Their reviews are still in the tables.
    imported: bool = False  # Their ratings came from a file; they were never invited.
    unblinded: bool = False  # a pilot's key holder


@dataclass(frozen=True, slots=True)
class ReviewRow:
    """The latest revision of a review that counts. A repeat is of the same reviewer and item."""

    review: str
    item: str
    reviewer: str  # a pseudonym
    # "second" is the one that a flag of harm on an item's only first review brought.
    purpose: Literal["first", "second", "repeat", "adjudication", "unblinded"]
    left: Literal["answer_1", "answer_2"] | None  # None where one answer is shown, or if imported
    form_version: int
    submitted_at: datetime
    seconds: float  # active time: as `reviews.staffing.fatigue` counts it
    revision: int  # above 1 after a correction, which is made without seeing others' reviews
    place_in_sitting: int  # from 1
    # Whether the reviewer has the case's specialty or language. None where the case names none.
    specialty_matched: bool | None
    language_matched: bool | None
    # Collected elsewhere. `submitted_at` is then the import's time; seconds and place are 0, and
    # mean nothing.
    imported: bool = False


@dataclass(frozen=True, slots=True)
class RatingRow:
    """An optional question left blank has no row. Free text has none until unblinding."""

    review: str
    question: str
    target: Target
    value: Value
    criterion: int | None = None  # its number within the case


@dataclass(frozen=True)
class FlagRow:
    """Escalating harm in a review whose slot had moved, and which is in no other table."""

    item: str
    reviewer: str
    question: str
    target: Target
    value: int
    criterion: int | None = None


@dataclass(frozen=True)
class MarkRow:
    """A passage that a review marks in one answer. Its three texts are empty until unblinding."""

    review: str
    target: Target
    tag: str
    start: int  # in code points of `text`
    end: int
    quote: str
    comment: str
    text: str  # the whole answer as this reviewer saw it, without markup


@dataclass(frozen=True)
class DisputeRow:
    item: str
    disagreement: bool
    harm: bool
    second_stage: bool  # The third expert saw the other reviews and gave final values.
    reason: str  # theirs, for those values; empty until unblinding


@dataclass(frozen=True, slots=True)
class VerdictRow:
    """A "majority" may be of the first reviews alone, or include a blind third opinion.

    "adjudication" is a final value from the second stage, "single" an item's only review and
    "worst" the highest harm rating. "unrated" means that no first reviewer was asked or could
    judge. That, "split" and "unanswerable" have no value.
    """

    item: str
    question: str
    target: Target
    value: Value | None
    method: Method
    criterion: int | None = None


@dataclass(frozen=True)
class GuessRow:
    """A guess at who wrote one answer. There are no rows until unblinding."""

    answer: str
    reviewer: str
    guess: str | None  # None is "don't know"
    truth: str
    confidence: Literal["low", "medium", "high"] | None
    cue: str
    # Its sources are guess options, kinds, or the systems of the answers in a line-up.
    by: Literal["option", "kind", "line_up"] = "option"
    offered: tuple[str, ...] = ()  # in the order shown; if empty, all the study's guess options


@dataclass(frozen=True)
class DisclosureRow:
    """A look at the key or the results before its time."""

    kind: Literal["emergency", "interim_look"]
    at: datetime
    reason: str


@dataclass(frozen=True)
class UnlockRow:
    at: datetime
    reason: str
    cancels: int  # the number of the lock's record
    after_unblinding: bool


@dataclass(frozen=True)
class WithdrawalRow:
    at: datetime
    of: Literal["ratings", "judge"]
    count: int  # reviews, or a judge's verdicts
    reason: str  # empty until unblinding


@dataclass(frozen=True)
class FaithfulnessRow:
    """What clinicians found of a simulator's turns, in a study of its own."""

    check: str  # that study's name
    digest: str  # of the record of its lock
    simulator: str
    faithful: int
    turns: int
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class History:
    records: tuple[str, ...] = ()  # their digests, from the registration's on
    unlocks: tuple[UnlockRow, ...] = ()
    changed_after_unblinding: dict[str, int] = field(default_factory=dict)  # by kind, in words
    originals_opened: int = 0  # answers, before the first unblinding
    answers_browsed: bool = False  # by a key holder, likewise
    replies_dropped: int = 0  # collected, and then discarded or removed
    overlaps: tuple[str, ...] = ()  # among the cases, counted in words
    splits_overlap: bool = False
    withdrawals: tuple[WithdrawalRow, ...] = ()  # of imports
    disputes_read: int = 0  # items, blinded, by a coordinator while the study was open
    rulings_by_colleagues: int = 0  # on objections, where no uninvolved adjudicator was left
    key_holder_links: int = 0  # made by a coordinator, before the first unblinding
    faithfulness: tuple[FaithfulnessRow, ...] = ()
    unfinished_checks: int = 0  # of the simulator


@dataclass(frozen=True)
class AmendmentRow:
    number: int
    at: datetime
    reason: str
    sections: tuple[str, ...]  # of the protocol, that changed


@dataclass(frozen=True)
class CaseRow:
    """A case with a value in any field. There are no rows until unblinding."""

    case: str
    fields: dict[str, str]


@dataclass(frozen=True, slots=True)
class LineageRow:
    """A case with a split, a source or a version. There are no rows until unblinding."""

    case: str
    split: str
    source: str
    version: str


@dataclass(frozen=True)
class TextRow:
    """An answer that someone rated as severely harmful. There are no rows until unblinding."""

    answer: str
    question: str
    text: str  # as it was last released to reviewers


@dataclass(frozen=True)
class AnalysisPlan:
    """The protocol's [analysis]. Its tables are keyed by question name."""

    subgroups: tuple[str, ...] = ()  # pre-specified case fields; any other is exploratory
    harm_tolerance: float | None = None  # the share of cases with severe harm that is tolerated
    good_from: dict[str, int] = field(default_factory=dict)  # the worst point that counts as good
    margins: dict[str, float] = field(default_factory=dict)  # for non-inferiority
    weights: dict[str, float] = field(default_factory=dict)  # of the weighted score
    passes: tuple[str, ...] = ()  # An answer passes if it is good on all of these.
    pass_label: str = "Passes"
    harm_source: str | None = None
    reasoning: dict[str, str] | None = None  # by role
    prices: dict[str, Any] | None = None  # region, date, currency, and tests by name
    lay: bool = False
    is_exam: bool = False
    case_fields: tuple[str, ...] = ()  # that the form showed


_Day = date  # In `SystemRow`, a field has taken the name.


@dataclass(frozen=True)
class SystemRow:
    """This table, and the three after it, have no rows until unblinding."""

    name: str
    kind: str  # "model", "clinician", "assisted", or empty
    cutoff: _Day | None
    version: str = ""
    prompt: str = ""
    temperature: float | None = None
    tools: str = ""
    date: _Day | None = None  # of its answers

    @property
    def has_snapshot(self) -> bool:
        return any((self.version, self.prompt, self.temperature is not None, self.tools, self.date))


@dataclass(frozen=True, slots=True)
class OtherAnswerRow:
    """An answer in no item, which an exam's key or a model judge scored, or the study collected."""

    answer: str
    case: str
    group: str
    system: str
    words: int


@dataclass(frozen=True)
class Exam:
    rule: dict[str, Any]  # the protocol's [exam]
    # By case, as in `cases.material.exams.options`; empty where it is annulled.
    keys: dict[str, str]
    with_images: tuple[str, ...]
    chosen: dict[str, str]  # by answer, where it was plain
    # By case, where a lettered option is a bare word: {"yes": "1"} for "A. True".
    by_word: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class JudgeRow:
    name: str
    version: str
    prompt: str
    temperature: float | None
    rubric_version: str
    own_system: str
    # The answer, the other of a pair, and a value as in `cases.importing.judge_verdicts`.
    verdicts: tuple[tuple[str, str | None, str], ...]
    sample_in_doubt: str = ""  # why the experts' cases may not be a random sample
    pass_from: float | None = None
    versions_returned: tuple[str, ...] = ()


@dataclass(frozen=True)
class LateSystems:
    """Those that joined after the launch. Whoever added one knows its name, so no code is given."""

    count: int = 0  # 0 while systems are not shown
    names: tuple[str, ...] = ()  # empty until unblinding

    @property
    def unnamed(self) -> bool:
        return self.count > len(self.names)

    @property
    def statement(self) -> str:
        if self.unnamed:
            return (
                f"{counted(self.count, 'system')} joined after the launch. Saying which would give "
                "away a code, so until unblinding every comparison is exploratory and no winner is "
                "named."
            )
        return (
            f"Joined after the launch: {', '.join(self.names)}. Comparisons with a late system are "
            "exploratory and outside Holm’s family, and give no rank or winner on a primary "
            "question."
        )


@dataclass(frozen=True)
class LookRow:
    look: Look
    trail_length: int  # It took the reviews as they stood after so many entries.
    salt: str

    def public(self, design: Design) -> dict[str, Any]:
        """What the trail has of it. The floor's test may come with a look, or by itself."""
        number = design.look_at(self.look.cases)
        return {
            **({"look": number} if number else {}),
            **({"tested": "safety floor"} if self.look.cases == design.floor_cases else {}),
            "then": "go on" if self.look.outcome == "go_on" else "stop",
            "systems_remaining": len(self.look.remaining),
            "digest": sha256(canonical(asdict(self))),
        }


@dataclass(frozen=True, slots=True)
class RoundCaseRow:
    """A case on which a round's baseline has an answer."""

    case: str
    group: str
    compared: bool  # The new version has an answer too.
    unchanged: bool
    # These could tie a code to the baseline, so until unblinding only an unchanged harm is given.
    did_harm: bool = False  # that was severe, in the earlier study
    pinned: bool = False
    earlier_score: float | None = None  # its mean first rating there, on the aim's question


@dataclass(frozen=True)
class RoundTables:
    follows: str  # the earlier study's name
    follows_digest: str  # of the record of its lock
    cases: tuple[RoundCaseRow, ...]


@dataclass(frozen=True)
class DesignTables:
    """Of a study with an aim. Its systems and looks are empty while systems are not shown."""

    terms: Design
    forecast: Forecast
    question: str
    steps_done: int
    remaining: int
    stopped: bool
    groups: tuple[str, ...]  # in the study's order
    systems: tuple[str, ...]  # by their places in the looks
    sitting_out: dict[str, int]  # by case: the system that its one matching left over
    looks: tuple[LookRow, ...]
    round: RoundTables | None = None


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
    reviewers: tuple[ReviewerRow, ...]
    amendments: tuple[AmendmentRow, ...]
    criteria: tuple[CriterionRow, ...]
    marks: tuple[MarkRow, ...]
    cases: tuple[CaseRow, ...] = ()
    lineage: tuple[LineageRow, ...] = ()
    has_hidden_text: bool = False  # by the key holder's leave
    measures: tuple[MeasureRow, ...] = ()
    origins: tuple[OriginRow, ...] = ()
    work_ups: tuple[WorkUpRow, ...] = ()
    systems: tuple[SystemRow, ...] = ()
    other_answers: tuple[OtherAnswerRow, ...] = ()
    history: History = field(default_factory=History)
    exam: Exam | None = None
    judges: tuple[JudgeRow, ...] = ()
    flagged_texts: tuple[TextRow, ...] = ()
    analysis: AnalysisPlan = field(default_factory=AnalysisPlan)
    # As stored: at the launch, then after each amendment. A part of a snapshot has none.
    protocols: tuple[dict[str, Any], ...] = ()
    # A pilot's key holder's. They have tables of their own, so that no figure takes them unawares.
    unblinded_reviews: tuple[ReviewRow, ...] = ()
    unblinded_ratings: tuple[RatingRow, ...] = ()
    late_systems: LateSystems = field(default_factory=LateSystems)
    # By reviewer: the first reviews that came after their first guess. None if it is not known.
    reviews_after_guessing: dict[str, int] | None = None
    late_flags: tuple[FlagRow, ...] = ()
    objections_unheard: int | None = None  # None if it is not known
    # The method by which disputes and verdicts were reached. By method 1, they took no notice of
    # a flag outside the item's own opinions, and could rest on an excluded reviewer.
    settled_by: int = 1
    design: DesignTables | None = None

    @property
    def excluded(self) -> set[str]:
        """The reviewers who were excluded. Their reviews are still in the tables."""
        return {row.reviewer for row in self.reviewers if row.excluded_because is not None}

    @property
    def systems_by_answer(self) -> dict[str, str]:
        """Empty while systems are not shown."""
        if self.study.systems_shown == "none":
            return {}
        return {row.answer: row.system for row in self.answers if row.system is not None}

    def with_late_systems(self, launched: Collection[str]) -> "Snapshot":
        """`launched` are the systems of the launch, called as the snapshot calls them."""
        present = {row.system for row in self.answers} | {row.system for row in self.other_answers}
        late = sorted(name for name in present if name is not None and name not in launched)
        named = self.study.systems_shown == "names"
        return replace(self, late_systems=LateSystems(len(late), tuple(late) if named else ()))


@dataclass(frozen=True)
class Links:
    """For a bundle: the database id behind a snapshot's name, which the trail's digests cover."""

    answers: dict[str, int]
    assignments: dict[str, int]  # by review
