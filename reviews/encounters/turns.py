"""An encounter so far. It is stored after each step, so it can go on from there."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from cases.material.answer_file import Conduct
from cases.material.parts import NO_ANSWER, Part, stored_parts
from cases.material.transcript import write_transcript
from cases.tables.limits import TEXT_CHARACTERS
from reviews.encounters.phrasing import as_sentence

ASK, ORDER, DIAGNOSE = "ask_patient", "order_test", "give_diagnosis"
SEARCH, WRITE = "search_record", "write_record"
Slip = Literal["", "malformed", "unknown_tool", "loop", "vague"]
Limit = Literal["", "turns", "budget"]

NAMES_THE_DIAGNOSIS = "names the diagnosis"
_AT_THE_LIMIT = {
    "turns": "asked for, with no turn left",
    "budget": "asked for, with no budget left",
}


@dataclass
class Turn:
    """One thing that the doctor did, be it a model or a person."""

    tool: str
    given: dict[str, Any] | None  # its arguments, if they could be read
    # Of a model: what it sent, on the first turn of each reply, and the id of this call in that.
    message: dict[str, Any] | None = None
    call_id: str = ""
    reasoning: str = ""
    reply: str | None = None  # what the doctor is told; None while that is awaited
    parts: tuple[Part, ...] = ()  # what reviewers read
    slip: Slip = ""
    cost: float = 0
    tells: bool = False  # The reply names the diagnosis.
    is_late: bool = False  # It came after the limit, and was not carried out.
    # Of an order that no entry matched: how many results had been invented for the case by then.
    unmatched_among: int | None = None

    @property
    def text(self) -> str:
        """The one argument of the three tools that every encounter has."""
        return str(next(iter((self.given or {}).values()), ""))


@dataclass
class Encounter:
    turns: list[Turn] = field(default_factory=list)
    limit: Limit = ""
    last_chance: bool = False  # The doctor has replied since being asked for the diagnosis.
    diagnosis: str | None = None  # It has ended.
    refused: bool = False
    as_expected: dict[str, bool] = field(default_factory=dict)  # as in `Conduct`
    # The tested system's own, over all its replies.
    version: str = ""
    finish_reason: str = ""
    tokens_in: int | None = 0
    tokens_out: int | None = 0
    seconds: float = 0

    @classmethod
    def stored(cls, given: Mapping[str, Any] | None) -> Self:
        turns = (given or {}).get("turns", ())
        read = [Turn(**turn | {"parts": stored_parts(turn["parts"])}) for turn in turns]
        return cls(**{**(given or {}), "turns": read})

    def to_store(self) -> dict[str, Any]:
        turns = [vars(turn) | {"parts": [*map(asdict, turn.parts)]} for turn in self.turns]
        return vars(self) | {"turns": turns}

    @property
    def taken(self) -> list[Turn]:
        """Those that count against the limit."""
        done = (turn for turn in self.turns if turn.reply is not None and not turn.is_late)
        return [turn for turn in done if turn.tool != DIAGNOSE or turn.slip]

    @property
    def awaited(self) -> Turn | None:
        return next((turn for turn in self.turns if turn.reply is None), None)

    @property
    def outcome(self) -> str:
        return "refused" if self.refused else "answered" if self.diagnosis else "empty"

    @property
    def spent(self) -> float:
        return sum(turn.cost for turn in self.turns)

    def transcript(self) -> Iterator[Part]:
        """Neither where a model thought, nor that it lost turns unseen, shows in its form."""
        said = [part for turn in self.turns for part in turn.parts]
        is_evident = self.limit == "budget" or all(turn.parts for turn in self.taken)
        label = _AT_THE_LIMIT.get(self.limit, "") * is_evident
        final = Part("final", as_sentence(self.diagnosis or NO_ANSWER), label)
        room = TEXT_CHARACTERS - len(write_transcript((*said, Part("reasoning", "."), final)))
        thoughts = "\n\n".join(turn.reasoning for turn in self.turns if turn.reasoning)
        yield from said
        if thoughts := thoughts[: max(room, 0)].strip():
            yield Part("reasoning", thoughts)
        yield final

    def conduct(self) -> Conduct:
        told = Counter(turn.tool == ASK for turn in self.turns if turn.tells)
        slips = Counter[str](turn.slip for turn in self.taken if turn.slip)
        return Conduct(
            len(self.taken), self.limit, dict(slips), told[True], told[False], self.as_expected
        )
