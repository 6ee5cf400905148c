"""Changing some of a protocol's settings, before the launch or after it."""

from collections.abc import Mapping
from typing import Any

from cases import access
from cases.models import Member, Study
from reviews.models import Amendment
from reviews.setup.amendments import amend, as_toml
from reviews.setup.drafting import change_settings, with_settings


def revise(
    study: Study,
    actor: Member | None,
    sections: Mapping[str, Mapping[str, Any]],
    reason: str = "",
    number: int | None = None,
) -> Amendment | None:
    """After the launch it is an amendment, for which `reason` and `number` are as in `amend`."""
    access.require(actor, access.coordinates, study)
    if study.state == Study.State.DRAFT:
        change_settings(study, actor, sections)
        return None
    return amend(study, actor, as_toml(with_settings(study, sections)), reason, number=number)
