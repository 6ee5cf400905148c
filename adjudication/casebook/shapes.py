"""What the reviews made of one case, in words. It holds no text of the case or its answers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from annotate.grouping import grouped

Outcome = Literal["won", "tied", "lost", "right", "wrong", ""]


@dataclass(slots=True)
class Opinion:
    reviewer: str  # a pseudonym
    role: str  # empty for a first review that counts
    value: str
    first_shown: str = ""  # the system that their words call A


def distinct(opinions: Iterable[Opinion]) -> list[Opinion]:
    """An answer that is in several pairs may get the same words from one reviewer in each."""
    return list({(each.reviewer, each.role, each.value): each for each in opinions}.values())


@dataclass(slots=True)
class Finding:
    """One question, as one item asked it."""

    question: str
    label: str
    is_text: bool
    beside: str = ""  # the other system of the pair in which an answer was rated
    verdict: str = ""
    method: str = ""
    opinions: list[Opinion] = field(default_factory=list)

    @property
    def is_unanimous(self) -> bool:
        return all(opinion.value == self.verdict for opinion in self.opinions)


@dataclass(slots=True)
class Passage:
    reviewer: str
    role: str
    kind: str
    start: int
    quote: str
    comment: str


@dataclass(slots=True)
class Quote:
    passage: str  # of the answer, or a criterion; empty for comments on the whole answer
    reasons: list[Opinion] = field(default_factory=list)  # A mark's may be blank.


@dataclass(slots=True)
class Tally:
    won: int = 0
    tied: int = 0
    lost: int = 0

    def add(self, lead: float) -> None:
        self.won += lead > 0
        self.tied += lead == 0
        self.lost += lead < 0

    @property
    def total(self) -> int:
        return self.won + self.tied + self.lost


@dataclass(slots=True)
class JudgedAnswer:
    system: str
    outcome: Outcome = ""
    pairs: Tally = field(default_factory=Tally)  # against the case's other answers
    votes: Tally = field(default_factory=Tally)  # first votes
    score: float | None = None
    score_in_words: str = ""  # where its number is only a code
    chosen: str | None = None  # in an exam; empty if it chose no option
    severity: int | None = None
    harm: str = ""
    severe: bool = False
    disputes: list[str] = field(default_factory=list)  # their causes
    findings: list[Finding] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    faults: dict[str, list[Quote]] = field(default_factory=dict)  # by kind

    @property
    def marked(self) -> list[tuple[str, Quote]]:
        """Each passage once for each kind of fault, with all who marked it so."""
        found = grouped(
            ((each.kind, each.quote), Opinion(each.reviewer, each.role, each.comment))
            for each in sorted(self.passages, key=lambda each: each.start)
        )
        return [(kind, Quote(quote, distinct(said))) for (kind, quote), said in found.items()]


@dataclass(slots=True)
class JudgedItem:
    systems: list[str]
    batch: int
    state: str
    disputes: list[str] = field(default_factory=list)
    reason: str = ""  # the third expert's
    findings: list[Finding] = field(default_factory=list)  # but those on a system's answer


@dataclass(slots=True)
class JudgedCase:
    label: str
    answers: dict[str, JudgedAnswer] = field(default_factory=dict)  # by system
    items: list[JudgedItem] = field(default_factory=list)
    subgroups: list[str] = field(default_factory=list)
    key: str | None = None  # in an exam; empty if the question is annulled
    disagreement: float = 0  # among first reviews, from 0 to 1

    @property
    def listed(self) -> list[JudgedAnswer]:
        """For templates, to which a system named "values" would hide the dictionary's method."""
        return list(self.answers.values())

    @property
    def severity(self) -> int:
        return max((answer.severity or 0 for answer in self.answers.values()), default=0)

    @property
    def disputed(self) -> bool:
        return any(item.disputes for item in self.items)

    @property
    def all_missed(self) -> bool:
        return {answer.outcome for answer in self.answers.values()} == {"wrong"}

    @property
    def is_judged(self) -> bool:
        return any(item.findings for item in self.items) or any(
            answer.findings or answer.chosen is not None for answer in self.answers.values()
        )
