"""How a form quotes the steps of a work-up."""

from collections.abc import Iterable
from textwrap import shorten

from cases.material.parts import Part, steps_of

_QUOTED = 140  # characters


def step_labels(parts: Iterable[Part]) -> list[str]:
    texts = (": ".join(filter(None, (step.label, step.markdown))) for step in steps_of(parts))
    return [shorten(text, _QUOTED, placeholder="…") for text in texts]
