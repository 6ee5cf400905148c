"""What a coordinator reads when choosing a template."""

import tomllib
from dataclasses import dataclass

from reviews.protocol import TEMPLATES, template_names


@dataclass(frozen=True, order=True)
class TemplateCard:
    order: int
    name: str
    title: str
    summary: str


def template_cards() -> list[TemplateCard]:
    texts = {name: (TEMPLATES / f"{name}.toml").read_text("utf-8") for name in template_names()}
    return sorted(
        TemplateCard(name=name, **tomllib.loads(text)["template"]) for name, text in texts.items()
    )
