"""What a list of messages means as a question, and as an answer."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import Refusal
from cases.importing.structured.asides import Asides
from cases.importing.structured.json_cells import decoded_if_json, within
from cases.importing.structured.messages import holds_messages, read_messages
from cases.importing.structured.replies import SCRIPTED, is_printed_error, reply_in, unanswered
from cases.material.parts import NO_ANSWER, Part, without_reasoning
from cases.material.transcript import write_transcript
from cases.tables.cells import as_text
from cases.tables.table import Cell, tidy_name


def read_question(cell: Cell, asides: Asides) -> tuple[str, tuple[Part, ...]]:
    """The question, and the turns that are shown before it."""
    if not holds_messages(cell):
        return as_text(cell, "question"), ()
    with within("the question"):
        turns = without_reasoning(read_messages(cell, "user", asides))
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


def read_answer(
    cell: Cell, what: str, asked: Sequence[Part], asides: Asides
) -> tuple[str, tuple[Part, ...]]:
    """The answer as one text, and its parts if it has more than a final one.

    `asked` is the case's turns, ending with its question.
    """
    if isinstance(cell, str) and cell[:1] == "{" and reply_in(saved := decoded_if_json(cell)):
        cell = saved
    if holds_messages(cell):
        with within(f"the {what}"):
            parts = _without_echo(read_messages(cell, "assistant", asides), asked)
    else:
        parts = [Part("clinician", as_text(cell, what))]
    if parts and parts[-1].kind == "clinician" and is_printed_error(parts[-1].markdown):
        asides.outcomes[outcome := unanswered(parts[-1].markdown).outcome] += 1
        return NO_ANSWER if outcome == "blocked" else "", ()
    if all(part.kind in ("patient", "reasoning") for part in parts):
        return "", ()
    if isinstance(cell, list) and SCRIPTED in cell[0]:
        parts = _taking_turns(parts, asked)
    if parts[-1].kind != "clinician":
        parts.append(Part("final", ""))
    elif len(parts) == 1:
        return parts[0].markdown, ()
    else:
        parts[-1] = replace(parts[-1], kind="final")
    return write_transcript(parts), tuple(parts)


def _taking_turns(parts: list[Part], asked: Sequence[Part]) -> list[Part]:
    """Where a script has several questions and the log a reply to each, each follows its own."""
    kinds = [part.kind for part in (*asked, *parts)]
    if len(asked) < 2 or kinds != ["patient"] * len(asked) + ["clinician"] * len(asked):
        return parts
    return [part for pair in zip(asked, parts, strict=True) for part in pair][1:]


def _without_echo(parts: list[Part], asked: Sequence[Part]) -> list[Part]:
    """A log that repeats the question would stand out beside an answer that does not."""
    for echo in (asked, asked[-1:]):
        is_alike = [part.kind for part in parts[: len(echo)]] == [part.kind for part in echo]
        if is_alike and list(map(_wording, parts[: len(echo)])) == list(map(_wording, echo)):
            return parts[len(echo) :]
    return parts


def _wording(part: Part) -> tuple[str, str]:
    return part.kind, tidy_name(part.markdown)
