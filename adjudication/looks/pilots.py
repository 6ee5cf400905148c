"""What an earlier study says of a new one's variance and minutes."""

from contextlib import suppress
from typing import Any

from adjudication.report.agreement.pilot import pilot_of
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.tables import Snapshot
from annotate.errors import Refusal
from cases.models import Member, Study
from reviews.forms.questions import Question
from reviews.protocol.design import span_of
from reviews.protocol.document import Protocol
from reviews.setup.drafting import change_settings, copy_study

_LEAST_CASES = 5


def measured_in(pilot: Study, reader: Member | None, question: Question) -> dict[str, Any]:
    """As settings of [design]. `reader` is a member of the pilot."""
    asked = {each.name: each for each in Protocol.stored(pilot.protocol).form.questions}
    same = asked.get(question.name)
    if same is None or (same.type, same.span) != (question.type, question.span):
        raise Refusal(f"{pilot.slug} did not ask “{question.label}” on the same scale.")
    return measured_on(take_snapshot(pilot, reader), pilot, question)


def measured_on(snapshot: Snapshot, pilot: Study, question: Question) -> dict[str, Any]:
    found = pilot_of(snapshot, question.name)
    if found is None or found.cases < _LEAST_CASES or not found.sd:
        raise Refusal(
            f"{pilot.slug} cannot serve as a pilot: that takes {_LEAST_CASES} finished cases, with "
            "ratings that differ."
        )
    timed = found.minutes_a_review >= 0.05 and not pilot.simulated
    return {
        "sd": round(min(found.sd, span_of(question)), 4),
        "minutes": round(found.minutes_a_review, 2) if timed else None,
        "measured_in": pilot.slug,
    }


def copy_with_pilot(study: Study, actor: Member | None, title: str = "") -> Member:
    """A copy of a study with an aim is sized by what the original measured, if it can be."""
    founder, protocol = copy_study(study, actor, title), Protocol.stored(study.protocol)
    if protocol.design:
        with suppress(Refusal):
            design = protocol.design.model_dump() | measured_in(study, actor, protocol.aimed)
            change_settings(founder.study, founder, {"design": design})
    return founder
