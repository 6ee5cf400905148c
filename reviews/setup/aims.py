"""Giving a draft an aim, sizing its design, and fixing that at the launch."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from django.db.models import Count, F

from annotate.db.bulk import update
from annotate.errors import Refusal
from cases import key
from cases.models import Case, Study
from cases.protocol import validate
from reviews.batches.preview import minutes_a_review
from reviews.design import wording
from reviews.design.terms import MOST_SYSTEMS, Design, Forecast, in_random_order
from reviews.models import RunningDesign
from reviews.protocol.design import span_of, usual_difference, usual_sd, without_chosen
from reviews.protocol.document import Protocol

if TYPE_CHECKING:
    from reviews.design.sizing import Wishes


@dataclass(frozen=True)
class Sized:
    design: Design
    forecast: Forecast
    write: Callable[[float], str]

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
        return wording.shortfall(self.design, self.forecast, self.write)

    @property
    def lines(self) -> list[str]:
        floor = self.design.floor_cases
        hours = self.expected_hours, self.most_hours, self.hours_in_full
        expected, most, in_full = map(wording.in_hours, hours)
        return [
            f"Expect about {expected} hours of reviewing, and at most {most}. Reviewing "
            f"everything twice would take {in_full}.",
            wording.what_it_can_find(self.design, self.forecast, self.write),
            *[f"For the safety floor, {floor:,} cases are rated twice in any event."] * bool(floor),
        ]


def with_design(protocol: Protocol, design: Mapping[str, Any] | None) -> Protocol:
    """In place of its own plan for who reviews what. None leaves a study that only describes."""
    document: dict[str, Any] = protocol.model_dump(mode="json") | {"design": design}
    if design is not None:
        document["planning"] = without_chosen(document["planning"])
    return validate(Protocol, document, "The protocol")


def check_aim(study: Study, protocol: Protocol) -> None:
    systems = len(key.names_to_remove(study))
    if protocol.design is None or not systems:
        return
    if protocol.design.aim == "non-inferior":
        if systems != 2:
            raise Refusal(f"Non-inferiority compares two systems, and the study has {systems:,}.")
        if key.baseline_system(study) is None:
            raise Refusal(
                "Non-inferiority needs a baseline. The key holder marks it under “Describe the "
                "systems”, or with baseline = true in the protocol’s [systems]."
            )
    if not 2 <= systems <= MOST_SYSTEMS:
        raise Refusal(
            f"An aim compares from 2 to {MOST_SYSTEMS} systems, and the study has {systems:,}."
        )
    if len(_groups(study)[0]) < 2:
        raise Refusal("An aim needs at least two separate cases that each have two answers.")


def sized(study: Study) -> Sized | None:
    """None without an aim, or with answers that cannot serve it."""
    from reviews.design.sizing import size_study  # SciPy would slow every command.

    protocol = Protocol.stored(study.protocol)
    if not (wishes := _wishes(study, protocol)):
        return None
    write = wording.size_writer(protocol.aimed.reported_as, protocol.aimed.unit)
    return Sized(*size_study(wishes), write)


def _wishes(study: Study, protocol: Protocol) -> "Wishes | None":
    from reviews.design.sizing import Wishes

    try:
        check_aim(study, protocol)
    except Refusal:
        return None
    if (given := protocol.design) is None or not (systems := len(key.names_to_remove(study))):
        return None
    question, (groups, _) = protocol.aimed, _groups(study)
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
    fixed = RunningDesign.objects.create(
        study=study,
        terms=asdict(found.design),
        forecast_made=asdict(found.forecast),
        group_ends=put_in_order(study)[: found.design.steps[-1]],
        remaining=key.systems_in_order(study),
    )
    return {"design": fixed.terms, "forecast": fixed.forecast_made}
