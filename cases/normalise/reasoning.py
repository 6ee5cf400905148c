"""Separates a model's reasoning from its final answer."""

import re
from dataclasses import dataclass

_OPEN = (
    r"<(?:think|thinking|thought|reasoning|scratchpad)>|\[THINK\]|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis<\|message\|>"
)
_CLOSE = (
    r"</(?:think|thinking|thought|reasoning|scratchpad)>|\[/THINK\]|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>"
)
_TAG = re.compile(rf"(?=[<\[])(?<!`)(?:({_OPEN})|{_CLOSE})", re.IGNORECASE)
_HEADED = re.compile(r"\s*+## Thinking *\n(.*?)\n## Final Response *\n(.*)", re.DOTALL)


@dataclass(frozen=True)
class Split:
    reasoning: str
    final: str
    unclosed: bool = False


def split_reasoning(original: str) -> Split:
    if headed := _HEADED.match(original):
        return Split(headed[1], headed[2])
    reasoning: list[str] = []
    final: list[str] = []
    position, inside = 0, False
    for tag in _TAG.finditer(original):
        # Some chat templates open the block in the prompt, so only its end is in the answer.
        was_reasoning = inside or (not tag[1] and not position)
        (reasoning if was_reasoning else final).append(original[position : tag.start()])
        position, inside = tag.end(), bool(tag[1])
    (reasoning if inside else final).append(original[position:])
    return Split("\n\n".join(reasoning), "\n\n".join(final), inside)
