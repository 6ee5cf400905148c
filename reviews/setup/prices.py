from datetime import date
from pathlib import Path

from cases import access
from cases.importing.prices import read_prices
from cases.models import Member, Study
from reviews.setup.amendments import amend, as_toml
from reviews.setup.drafting import change_settings, with_settings


def set_prices(
    study: Study,
    actor: Member | None,
    path: Path,
    *,
    region: str,
    day: date,
    currency: str,
    reason: str = "",
) -> int:
    """Put a price list into the protocol: after the launch, as an amendment. Returns its length."""
    access.require(actor, access.coordinates, study)
    tests = read_prices(path)
    prices = {"region": region, "date": day, "currency": currency, "tests": tests}
    sections = {"analysis": {"prices": prices}}
    if study.state == Study.State.DRAFT:
        change_settings(study, actor, sections)
    else:
        amend(study, actor, as_toml(with_settings(study, sections)), reason)
    return len(tests)
