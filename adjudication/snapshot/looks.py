"""A study's design and looks, with systems and cases called as the snapshot calls them."""

from collections.abc import Mapping

from django.db.models import Q
from pydantic import TypeAdapter

from adjudication.snapshot.tables import DesignTables, LookRow, RoundCaseRow, RoundTables
from cases import key
from cases.models import Study
from reviews.batches.matchings import sitting_out
from reviews.models import RunningDesign
from reviews.protocol.document import Protocol
from reviews.setup.rounds import cases_of, round_of


def design_of(
    study: Study,
    disclosure: key.Disclosure,
    case_names: Mapping[int, str],
    group_names: Mapping[int, str],
) -> DesignTables | None:
    if not (protocol := Protocol.stored(study.protocol)).design:
        return None
    running, shown = RunningDesign.objects.get(study=study), disclosure.shown != "none"
    places = {system: place for place, system in enumerate(key.systems_in_order(study))}
    groups = running.cases_done if running.stopped else running.design.steps[running.steps_done]
    odd_ones = sitting_out(running, running.last_number(groups)) if shown else []
    frozen = study.looks.order_by("number").values_list("frozen", flat=True) if shown else ()
    return DesignTables(
        terms=running.design,
        forecast=running.forecast,
        question=protocol.aimed.name,
        steps_done=running.steps_done,
        remaining=len(running.remaining),
        stopped=running.stopped,
        groups=tuple(f"group-{end + 1}" for end in (0, *running.group_ends[:-1])),
        systems=tuple(disclosure.systems_in_order()),
        sitting_out={case_names[case]: places[system] for case, system in odd_ones},
        looks=TypeAdapter(tuple[LookRow, ...]).validate_python(list(frozen)) if frozen else (),
        round=_round_of(study, disclosure, case_names, group_names),
    )


def _round_of(
    study: Study, disclosure: key.Disclosure, cases: Mapping[int, str], groups: Mapping[int, str]
) -> RoundTables | None:
    if not (found := round_of(study)):
        return None
    stored = cases_of(study).order_by("case__number")
    if disclosure.shown == "names":
        earlier: tuple[str, ...] = ("did_harm", "pinned", "earlier_score")
    else:  # The floor needs this much, and it holds of both versions alike.
        stored, earlier = stored.annotate(both_did=Q(did_harm=True, unchanged=True)), ("both_did",)
    rows = stored.values_list("case", "compared", "unchanged", *earlier)
    named = tuple(RoundCaseRow(cases[pk], groups[pk], *rest) for pk, *rest in rows)
    return RoundTables(found.earlier_slug, found.earlier_digest, named)
