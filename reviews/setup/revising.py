"""Changing some of a protocol's settings, before the launch or after it."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from annotate.audit.chain import sha256
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import changing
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


def version_of(study: Study, sections: Collection[str] = ()) -> str:
    """Of these sections of its protocol, or of all."""
    watched = {name: study.protocol.get(name) for name in sections or study.protocol}
    return sha256(json.dumps(watched, sort_keys=True))


@contextmanager
def starting_from(study: Study, version: str, sections: Collection[str] = ()) -> Iterator[None]:
    """Undo a change to a draft that was made from an older version, since it would undo another.

    Saving the same twice changes nothing, and passes. After the launch, amendments have numbers.
    """
    if not version or study.state != Study.State.DRAFT:
        yield
        return
    with changing(study.pk) as now:
        before = version_of(now, sections)
        yield
        now.refresh_from_db()
        if before not in (version, version_of(now, sections)):
            raise Refusal(
                "Not saved: changes have been saved since you opened this page, and this would "
                "undo them. Open the page in a new tab, and copy your own changes there."
            )
