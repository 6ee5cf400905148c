"""What a dialogue holds besides its parts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from cases.importing.structured.json_cells import first_of
from cases.importing.structured.replies import Outcome
from cases.material.parts import NO_ANSWER
from cases.tables.problems import quoted

_NAMED = 10
_ENDINGS: dict[Outcome, str] = {
    "failed": "Requests that failed, expired or were cancelled, and so gave no answer",
    "blocked": f'Requests that the vendor blocked, which count as refusals and read "{NO_ANSWER}"',
    "cut off": "Answers that a token limit cut off, and are kept as they are",
}


@dataclass
class Asides:
    left_out: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    images: list[str] | None = None  # None where there is no place for them, as in an answer

    def pass_over(self, what: str, name: object) -> None:
        self.left_out[f"{what} {quoted(str(name))}"] += 1

    def take_image(self, block: dict[str, Any]) -> bool:
        if self.images is None or not (address := _image_address(block)):
            return False
        self.images.append(address)
        return True

    def describe(self, whose: str = "answers") -> list[str]:
        notes = [f"{said}: {n:,}." for end, said in _ENDINGS.items() if (n := self.outcomes[end])]
        if kinds := [f"{name} ({n:,})" for name, n in self.left_out.most_common(_NAMED)]:
            more = " and others" * (len(self.left_out) > _NAMED)
            notes.append(f"Left out of the {whose}: {', '.join(kinds)}{more}.")
        return notes


def _image_address(block: dict[str, Any]) -> str:
    """A data URI, a file's name or a web address."""
    given = first_of(block, "image", "image_url", "inlineData", "inline_data")
    if given is None and block.get("type") == "image":
        given = block.get("source")
    if isinstance(given, dict) and "data" in given:
        media = str(first_of(given, "media_type", "mimeType", "mime_type"))
        return f"data:{media};base64,{given['data']}" if media.startswith("image/") else ""
    given = given.get("url") if isinstance(given, dict) else given
    return given if isinstance(given, str) else ""
