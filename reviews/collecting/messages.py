"""A case as chat messages. Plain values in and out."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from cases.material.parts import Part
from cases.storing.images import Pixels

Message = dict[str, Any]

_HEADINGS = {"test": "Test or tool", "final": "Final answer", "fact": ""}
_STATUSES = {
    "not_performed": "not performed, so the result is unknown",
    "unobtainable": "unobtainable, so the result is unknown",
    "simulated": "simulated",
}


def case_messages(
    prompt: str, parts: Sequence[Part], question: str, images: Sequence[Pixels]
) -> list[Message]:
    """The system takes the clinician's place. Some servers insist that the two sides alternate."""
    turns = [
        ("assistant" if part.kind == "clinician" else "user", part.markdown)
        if part.kind in ("patient", "clinician")
        else ("user", headed(part))
        for part in parts
        if part.kind != "reasoning"
    ]
    *earlier, last = (
        {"role": role, "content": "\n\n".join(text for _, text in run)}
        for role, run in groupby([*turns, ("user", question)], key=lambda turn: turn[0])
    )
    return with_prompt(prompt, [*earlier, user_message(last["content"], images)])


def with_prompt(prompt: str, messages: list[Message]) -> list[Message]:
    return [{"role": "system", "content": prompt}, *messages] if prompt else messages


def user_message(text: str, images: Sequence[Pixels]) -> Message:
    if not images:
        return {"role": "user", "content": text}
    urls = (f"data:{i.media_type};base64,{b64encode(i.content).decode()}" for i in images)
    pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *pictures]}


def headed(part: Part) -> str:
    names = filter(None, (_HEADINGS.get(part.kind, part.kind.capitalize()), part.label))
    status = f" ({_STATUSES[part.status]})" if part.status in _STATUSES else ""
    heading = f"{', '.join(names)}{status}".strip()
    return f"{heading}: {part.markdown}".rstrip(": ") if heading else part.markdown


def texts_and_images(messages: Iterable[Message]) -> tuple[list[str], int]:
    pieces: list[dict[str, Any]] = []
    for content in (message["content"] for message in messages):
        pieces += [{"text": content}] if isinstance(content, str) else content or []
    texts = [piece["text"] for piece in pieces if "text" in piece]
    return texts, len(pieces) - len(texts)
