import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from annotate.errors import NotFound
from reviews.protocol.document import TEMPLATES, template_names

PURPOSES = {
    "compare": "Compare answers side by side",
    "rate": "Rate each answer’s quality or safety",
    "reason": "Test knowledge and diagnosis",
    "prepare": "Prepare for a larger study",
}

_TO_WORK_UP = "encounters"  # an example with charts and no answers, for `sequential`


@dataclass(frozen=True, order=True)
class TemplateCard:
    order: int
    name: str
    title: str
    summary: str
    purpose: str

    @property
    def has_example(self) -> bool:
        return (TEMPLATES / f"{self.name}.csv").exists()


def example_file(template: str) -> Path:
    """Model-written, with planted mistakes."""
    having = [*(card.name for card in template_cards() if card.has_example), _TO_WORK_UP]
    if template not in having:
        raise NotFound(f"{template} has no example file. These have: {', '.join(having)}.")
    return TEMPLATES / f"{template}.csv"


@cache
def template_cards() -> list[TemplateCard]:
    texts = {name: (TEMPLATES / f"{name}.toml").read_text("utf-8") for name in template_names()}
    return sorted(
        TemplateCard(name=name, **tomllib.loads(text)["template"]) for name, text in texts.items()
    )
