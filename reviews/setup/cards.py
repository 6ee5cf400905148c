"""Filling in the cards and the registration."""

from collections.abc import Mapping
from typing import Any

from cases import access
from cases.models import Member, Study
from reviews.setup.amendments import amend, as_toml
from reviews.setup.drafting import change_settings, with_settings


def fill_in_cards(
    study: Study,
    actor: Member | None,
    cards: Mapping[str, Mapping[str, str]],
    registration: Mapping[str, Any],
    *,
    reason: str = "",
    number: int | None = None,
) -> None:
    """After the launch it is an amendment, for which `reason` and `number` are as in `amend`."""
    access.require(actor, access.coordinates, study)
    sections = {"cards": cards, "registration": registration}
    if study.state == Study.State.DRAFT:
        change_settings(study, actor, sections)
    else:
        amend(study, actor, as_toml(with_settings(study, sections)), reason, number=number)
