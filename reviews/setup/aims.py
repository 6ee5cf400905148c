"""Giving a draft an aim, sizing its design, and fixing that at the launch."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING, Any

from django.db.models import Count, F

from annotate.db.bulk import update
from annotate.errors import Refusal
from cases import key
from cases.models import Answer, Case, Study
from cases.protocol import validate
from reviews.batches.preview import minutes_a_review
from reviews.design import wording
from reviews.design.terms import MOST_SYSTEMS, Design, Forecast, in_random_order
from reviews.models import RunningDesign
from reviews.protocol.design import (
    DesignSection,
    span_of,
    usual_difference,
    usual_sd,
    without_chosen,
)
from reviews.protocol.document import Protocol
from reviews.setup.rounds import changes_in, check_round

if TYPE_CHECKING:
    from reviews.design.sizing import Wishes


@dataclass(frozen=True)
class Sized:
    design: Design
    forecast: Forecast
    write: Callable[[float], str]
    given: DesignSection
    limited_by_hours: bool

    @property
    def expected_hours(self) -> float:
        return self.forecast.hours(self.forecast.expected_reviews)

    @property
    def most_hours(self) -> float:
        return self.forecast.hours(self.forecast.most_reviews)

    @property
    def hours_in_full(self) -> float:
        return self.forecast.hours(self.forecast.reviews_in_full)

    @property
    def shortfall(self) -> str:
        return wording.shortfall(
            self.design, self.forecast, self.write, by_hours=self.limited_by_hours
        )

    @property
    def lines(self) -> list[str]:
        hours = self.expected_hours, self.most_hours, self.hours_in_full
        expected, most, in_full = map(wording.in_hours, hours)
        return [
            f"Expect about {expected} hours of reviewing, and at most {most}. Reviewing "
            f"everything twice would take {in_full}.",
            wording.what_it_can_find(self.design, self.forecast, self.write),
            *wording.what_sets_the_hours(self.design),
        ]

    @property
    def basis(self) -> str:
        given = self.given
        spread = f"a standard deviation of {given.sd:.2g}" if given.sd else "the usual variance"
        pilot = ""
        if given.measured_in and given.minutes:
            pilot = f" Both were measured in {given.measured_in}."
        elif given.measured_in:
            pilot = (
                f" That was measured in {given.measured_in}. Its reviews were too quick, "
                "untimed or simulated, so the minutes come from the length of the texts."
            )
        return (
            f"From a simulation of this study, at {self.forecast.minutes:.3g} minutes a review and "
            f"with {spread}.{pilot} Training and breaks come on top."
        )


def with_design(protocol: Protocol, design: Mapping[str, Any] | None) -> Protocol:
    """In place of its own plan for who reviews what. None leaves a study that only describes."""
    document: dict[str, Any] = protocol.model_dump(mode="json") | {"design": design}
    if design is not None:
        document["planning"] = without_chosen(document["planning"])
    return validate(Protocol, document, "The protocol")


def check_aim(study: Study, protocol: Protocol) -> None:
    check_round(study, protocol)
    _check_answers(study, protocol)
    if protocol.design and protocol.design.margin and lacks_baseline(study):
        raise Refusal(
            "Non-inferiority needs a baseline. The key holder marks it under “Describe the "
            "systems”, or gives `start` or `launch` the option --baseline SYSTEM."
        )
    check_hours(study, protocol)


def lacks_baseline(study: Study) -> bool:
    return bool(key.names_to_remove(study)) and key.baseline_system(study) is None


def check_hours(study: Study, protocol: Protocol) -> None:
    if not (protocol.design and (hours := protocol.design.hours)):
        return
    blinded = Answer.objects.filter(case__study=study).exclude(latest=None)
    if not (protocol.design.minutes or blinded.exists()):  # Their length gives the minutes.
        return
    from reviews.design.sizing import least_hours

    if (wishes := _wishes(study, protocol)) and hours < (least := least_hours(wishes)):
        raise Refusal(
            f"No study with this aim stays within {hours:g} hour{'s' * (hours != 1)}. "
            f"Allow at least {ceil(10 * least) / 10:.1f}."
        )


def _check_answers(study: Study, protocol: Protocol) -> None:
    systems = len(key.names_to_remove(study))
    if protocol.design is None or not systems:
        return
    if protocol.design.aim == "non-inferior" and systems != 2:
        raise Refusal(f"Non-inferiority compares two systems, and the study has {systems:,}.")
    if not 2 <= systems <= MOST_SYSTEMS:
        raise Refusal(
            f"An aim compares from 2 to {MOST_SYSTEMS} systems, and the study has {systems:,}."
        )
    if len(_groups(study)[0]) < 2:
        raise Refusal("An aim needs at least two separate cases that each have two answers.")


def sized(study: Study) -> Sized | None:
    """None without an aim, or with answers that cannot serve it."""
    # SciPy would slow every command.
    from reviews.design.sizing import is_limited_by_hours, size_study

    protocol = Protocol.stored(study.protocol)
    if not (protocol.design and (wishes := _wishes(study, protocol))):
        return None
    write = wording.size_writer(protocol.aimed.reported_as, protocol.aimed.unit)
    design, forecast = size_study(wishes)
    return Sized(design, forecast, write, protocol.design, is_limited_by_hours(wishes, design))


def _wishes(study: Study, protocol: Protocol) -> "Wishes | None":
    from reviews.design.sizing import Wishes

    try:
        _check_answers(study, protocol)
    except Refusal:
        return None
    if (given := protocol.design) is None or not (systems := len(key.names_to_remove(study))):
        return None
    question, (groups, _) = protocol.aimed, _groups(study)
    changes = changes_in(study)
    return Wishes(
        aim=given.aim,
        systems=systems,
        cases_on_hand=len(groups),
        pairwise=protocol.pairwise,
        votes=question.is_preference,
        span=span_of(question),
        sd=given.sd or usual_sd(question),
        difference=given.margin or given.difference or usual_difference(question),
        minutes=given.minutes or round(minutes_a_review(study), 2),
        max_cases=given.max_cases,
        hours=given.hours,
        tolerance=protocol.analysis.harm_tolerance,
        cases_a_group=sum(map(len, groups.values())) / len(groups),
        repeat_share=protocol.planning.repeat_share,
        disputable=protocol.form.has_disagreements(2),
        asks_about_harm=any(each.escalate_from for each in protocol.form.questions),
        changed=round(changes.share_changed, 4) if changes else None,
        watched=len(changes.watched) if changes else 0,
    )


def _groups(study: Study) -> tuple[dict[int, list[int]], list[int]]:
    """Each group's cases, by its first, where two answers can be compared; and all other cases."""
    cases = study.cases.annotate(answered=Count("answers")).order_by("pk")
    groups: dict[str, list[int]] = {}
    usable = set()
    for pk, group, answers in cases.values_list("pk", "group", "answered"):
        groups.setdefault(group, []).append(pk)
        if answers > 1:
            usable.add(group)
    others = [pk for group, own in groups.items() if group not in usable for pk in own]
    return {own[0]: own for group, own in groups.items() if group in usable}, others


def put_in_order(study: Study) -> list[int]:
    """Number the cases group by group in one random order, whichever file brought them.

    Returns the last number of each group. The caller holds the draft's lock.
    """
    groups, others = _groups(study)
    order = [groups[first] for first in in_random_order(groups, study.seed)]
    cases = [*(pk for group in order for pk in group), *others]
    if cases != list(study.cases.order_by("number").values_list("pk", flat=True)):
        study.cases.update(number=F("number") + len(cases))  # out of the way
        update(Case, "number", [(number, pk) for number, pk in enumerate(cases, 1)])
    return list(accumulate(map(len, order)))


def fix_design(study: Study, found: Sized) -> dict[str, Any]:
    """Returns what the registration says of it. The caller holds the study's lock."""
    # A round reviews its watched cases wherever they stand in the order.
    groups = found.design.steps[-1] if found.design.changed is None else None
    fixed = RunningDesign.objects.create(
        study=study,
        terms=asdict(found.design),
        forecast_made=asdict(found.forecast),
        group_ends=put_in_order(study)[:groups],
        remaining=key.systems_in_order(study),
    )
    return {"design": fixed.terms, "forecast": fixed.forecast_made}
