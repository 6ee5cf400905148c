"""Blinding whole answers. Each turn of a dialogue is blinded as an answer in its own right."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from annotate.jobs.subprocesses import in_processes
from cases.material.parts import Part

from .characters import plain_characters
from .pipeline import NOTHING_LEFT, normalise, source_holds
from .study_rules import apply_rules
from .values import Blinded, Options, Own, Removal

# In a dialogue, the patient and the laboratory are not the system.
_BY_THE_SYSTEM = ("clinician", "test", "final")
CALL_SYNTAX = re.compile(
    r"\b(?:call|toolu|srvtoolu|fc)_(?=[a-z]*[A-Z\d])[A-Za-z\d]{16,}"
    r"|</?(?:tool_call|tool_response|function_calls)>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>"
)
_PARALLEL_FROM = 2_000  # answers; below that, starting processes costs more than it saves
_MAX_PROCESSES = 4


def normalise_answer(original: str | Sequence[Part], options: Options, question: str) -> Blinded:
    """Blind an answer, whether it is one text or parts that end with the final one."""
    if isinstance(original, str):
        return normalise(original, options, question)
    turns = []
    # A patient's turn is the system's work too, so it is not what excuses a name.
    options = replace(options, own=replace(options.own, case=options.own.case or question or " "))
    replies_to = question
    for turn, following in zip(original, [*original[1:], None], strict=True):
        own = _options_for(turn, following, options)
        turns.append(_labelled(_turn(turn, own, replies_to), turn, own, question))
        if turn.kind == "patient":
            replies_to = turn.markdown
    written = [b for b, turn in zip(turns, original, strict=True) if turn.kind in _BY_THE_SYSTEM]
    return Blinded(
        parts=tuple(part for turn in turns for part in turn.parts),
        removals=tuple(removal for turn in turns for removal in turn.removals),
        # With no turn number, so that a released hold stays released when an edit moves it.
        holds=tuple(dict.fromkeys(hold for turn in turns for hold in turn.holds)),
        words=sum(turn.words for turn in written),
        words_removed=sum(turn.words_removed for turn in written),
    )


def _options_for(turn: Part, following: Part | None, options: Options) -> Options:
    return replace(
        options,
        # A patient's "Of course." is an answer, and "I'm a nurse." is history.
        keep_courtesies=options.keep_courtesies or turn.kind not in ("clinician", "final"),
        keep_people=turn.kind in ("patient", "result"),
        # Without "Is there anything else?", the patient's "No." would answer something else.
        keep_sign_offs=following is not None and following.kind == "patient",
    )


def _turn(turn: Part, options: Options, replies_to: str) -> Blinded:
    blinded = normalise(turn.markdown, options, replies_to)
    if NOTHING_LEFT in blinded.holds and not options.keep_courtesies:
        # A turn that is only a greeting is still a turn.
        blinded = normalise(turn.markdown, replace(options, keep_courtesies=True), replies_to)
    *reasoning, last = blinded.parts
    own = replace(turn, markdown=last.markdown)
    holds = [
        "Nothing is left of one of its turns after blinding." if hold == NOTHING_LEFT else hold
        for hold in blinded.holds
        if hold != NOTHING_LEFT or turn.kind != "reasoning"
    ]
    if syntax := CALL_SYNTAX.search(own.markdown):
        holds.append(f'It shows how its vendor writes a tool call: "{syntax[0]}".')
    is_void = not own.markdown and turn.kind in ("reasoning", "clinician")
    return replace(blinded, parts=(*reasoning, *([] if is_void else [own])), holds=tuple(holds))


def _labelled(blinded: Blinded, turn: Part, options: Options, question: str) -> Blinded:
    """A tool's name can give the source away as well as any sentence."""
    if not turn.label or not blinded.parts:
        return blinded
    log: list[Removal] = []
    label = apply_rules(plain_characters(turn.label), options.rules, log)
    return replace(
        blinded,
        parts=(*blinded.parts[:-1], replace(blinded.parts[-1], label=label)),
        removals=(*blinded.removals, *log),
        holds=(*blinded.holds, *source_holds(label.replace("_", " "), options, question)),
    )


def normalise_all(
    answers: Sequence[tuple[str | Sequence[Part], str, Own]], options: Options
) -> Iterator[Blinded]:
    """Blind each (original, question, own names) in order, on several cores where that pays."""
    count = min(os.cpu_count() or 1, _MAX_PROCESSES) if len(answers) >= _PARALLEL_FROM else 1
    jobs = (
        partial(_rendered, text, replace(options, own=own), question)
        for text, question, own in answers
    )
    return in_processes(count, jobs)


def _rendered(original: str | Sequence[Part], options: Options, question: str) -> Blinded:
    blinded = normalise_answer(original, options, question)
    _ = blinded.html  # Now, while its parse is cached, and not later under the study's lock.
    return blinded
