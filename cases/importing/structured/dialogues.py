"""What a list of messages means as a question, and as an answer."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import Refusal
from cases.importing.structured.json_cells import within
from cases.importing.structured.messages import holds_messages, read_messages
from cases.material.parts import Part, without_reasoning
from cases.material.transcript import write_transcript
from cases.tables.cells import as_text
from cases.tables.table import Cell, tidy_name


def read_question(cell: Cell) -> tuple[str, tuple[Part, ...]]:
    """The question, and the turns that are shown before it."""
    if not holds_messages(cell):
        return as_text(cell, "question"), ()
    with within("the question"):
        turns = without_reasoning(read_messages(cell))
        if not turns:
            return "", ()
        asked = [at for at, turn in enumerate(turns) if turn.kind == "patient"]
        if not asked:
            raise Refusal("none of its messages is the user's.")
        before, (question, *after) = turns[: asked[-1]], turns[asked[-1] :]
        # It would be shown unblinded, to every reviewer of the case.
        if any(turn.kind == "clinician" for turn in after):
            raise Refusal("the assistant replies to its last user turn. Move that to the answer.")
        return question.markdown, (*before, *after)


def read_answer(cell: Cell, what: str, asked: Sequence[Part]) -> tuple[str, tuple[Part, ...]]:
    """The answer as one text, and its parts if it has more than a final one.

    `asked` is the case's turns, ending with its question.
    """
    if not holds_messages(cell):
        return as_text(cell, what), ()
    with within(f"the {what}"):
        parts = _without_echo(read_messages(cell), asked)
    if all(part.kind == "patient" for part in parts):
        return "", ()
    if parts[-1].kind != "clinician":
        parts.append(Part("final", ""))
    elif len(parts) == 1:
        return parts[0].markdown, ()
    else:
        parts[-1] = replace(parts[-1], kind="final")
    return write_transcript(parts), tuple(parts)


def _without_echo(parts: list[Part], asked: Sequence[Part]) -> list[Part]:
    """A log that repeats the question would stand out beside an answer that does not."""
    for echo in (asked, asked[-1:]):
        if list(map(_wording, parts[: len(echo)])) == list(map(_wording, echo)):
            return parts[len(echo) :]
    return parts


def _wording(part: Part) -> tuple[str, str]:
    return part.kind, tidy_name(part.markdown)
