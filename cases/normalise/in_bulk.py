"""Normalising many answers, on more than one core where that pays."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from annotate.jobs.subprocesses import processes
from cases.material.parts import Part

from .turns import normalise_answer
from .values import Blinded, Options, Own

_PARALLEL_FROM = 2_000  # answers; below that, starting processes costs more than it saves
_MAX_PROCESSES = 4


def normalise_all(
    answers: Sequence[tuple[str | Sequence[Part], str, Own]], options: Options
) -> Iterator[Blinded]:
    """Blind each (original, question, own names), in order."""
    count = min(os.cpu_count() or 1, _MAX_PROCESSES) if len(answers) >= _PARALLEL_FROM else 1
    jobs: Iterator[Any] = (
        (_rendered, (text, replace(options, own=own), question), {})
        for text, question, own in answers
    )
    return cast(Iterator[Blinded], processes(count, return_as="generator")(jobs))


def _rendered(original: str | Sequence[Part], options: Options, question: str) -> Blinded:
    blinded = normalise_answer(original, options, question)
    _ = blinded.html  # Now, while its parse is cached, and not later under the study's lock.
    return blinded
