"""What a study is evidence for, and how near to real work. Both may be stated after unblinding."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.protocol import validate
from cases.studies.changes import record
from reviews.models import Restatement
from reviews.protocol.cards import PurposeCard
from reviews.protocol.document import Protocol


class Placing(NamedTuple):
    """Where a study stands on the map. Either is blank if nobody has said."""

    purpose: str
    rung: str


def placing_in(protocol: Mapping[str, Any]) -> Placing:
    card = protocol["cards"]["purpose"]
    return Placing(card.get("category", ""), card.get("rung", ""))


def placing_of(study: Study) -> Placing:
    later = Restatement.objects.filter(study=study).values_list("purpose", "rung").first()
    return Placing(*later) if later else placing_in(study.protocol)


def with_placing(protocol: Protocol, purpose: str | None, rung: str | None) -> Protocol:
    """None leaves one as it is."""
    given = {"category": purpose, "rung": rung}
    card = protocol.cards.purpose.model_dump() | {n: v for n, v in given.items() if v is not None}
    cards = {"purpose": validate(PurposeCard, card, "The purpose")}
    return protocol.model_copy(update={"cards": protocol.cards.model_copy(update=cards)})


def protocol_to_inherit(study: Study) -> Protocol:
    return with_placing(Protocol.stored(study.protocol), *placing_of(study))


def restate(study: Study, actor: Member | None, purpose: str | None, rung: str | None) -> Placing:
    """Beside the protocol, which stays as it was registered. None leaves one as it is."""
    with access.acting(actor, access.runs, study) as study:  # An archived one is on the map too.
        if study.state != Study.State.UNBLINDED:
            raise Refusal(
                f"{study.slug} is not unblinded. Until the lock, its purpose and rung are "
                "`category` and `rung` under [cards.purpose] in its protocol."
            )
        card = with_placing(protocol_to_inherit(study), purpose, rung).cards.purpose
        if (now := Placing(card.category, card.rung)) != placing_of(study):
            Restatement.objects.update_or_create(study=study, defaults=now._asdict())
            record(study, actor, "purpose.restated", **now._asdict())
    return now
