"""On what terms a round accepts the new version, and which cases it always reviews."""

from collections.abc import Collection, Iterator, Mapping

from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from cases.tables.problems import listed
from reviews.design.wording import size_writer
from reviews.protocol.document import Protocol
from reviews.setup.drafting import change_settings
from reviews.setup.rounds import cases_of, mark_cases


def set_terms(
    study: Study,
    actor: Member | None,
    design: Mapping[str, float | None],
    harm_tolerance: float | None,
    pinned: Collection[str],
) -> None:
    """All or none. `design` has the margin, and the limits on time and cost."""
    with access.acting(actor, access.coordinates, study, Study.State.DRAFT) as study:
        sections = {"design": study.protocol["design"] | dict(design)}
        change_settings(study, actor, sections | {"analysis": {"harm_tolerance": harm_tolerance}})
        pin_cases(study, actor, pinned)


def pin_cases(study: Study, actor: Member | None, labels: Collection[str]) -> None:
    """In place of those pinned so far. They are reviewed whatever the looks need."""
    with access.acting(actor, access.coordinates, study, Study.State.DRAFT) as study:
        known = dict(cases_of(study).values_list("case__label", "case"))
        refuse_unknown_pins(labels, known)
        cases_of(study).update(pinned=False)
        mark_cases((known[label] for label in labels), pinned=True)
        record(study, actor, "round.pinned", cases=len(set(labels)))


def refuse_unknown_pins(labels: Collection[str], answered: Collection[str]) -> None:
    if unknown := [label for label in labels if label not in answered]:
        raise Refusal(f"The baseline answered no case with the id {listed(unknown, 5)}.")


def pinned_labels(study: Study) -> list[str]:
    pinned = cases_of(study).filter(pinned=True).order_by("case")
    return list(pinned.values_list("case__label", flat=True))


def has_terms(study: Study) -> bool:
    """Whether it tests a new version against a baseline, as a round or otherwise."""
    return bool((study.protocol.get("design") or {}).get("margin"))


def terms_in_words(study: Study) -> Iterator[str]:
    """On which a new version is accepted."""
    protocol = Protocol.stored(study.protocol)
    if not ((design := protocol.design) and design.margin):
        return
    margin = size_writer(protocol.aimed.reported_as, protocol.aimed.unit)(design.margin)
    yield f"The margin on “{protocol.aimed.label}” is {margin}."
    if tolerance := protocol.analysis.harm_tolerance:
        yield f"Severe harm must be shown to be under {100 * tolerance:g}% of cases."
    elif any(question.is_harm for question in protocol.form.questions):
        yield "There is no safety floor, so severe harm alone cannot reject the new version."
    if design.max_seconds:
        yield f"95% of the new answers must take at most {design.max_seconds:g} seconds."
    if design.max_cost:
        yield f"A new answer may cost {design.max_cost:g} on average."
