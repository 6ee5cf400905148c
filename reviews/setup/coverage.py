"""Whether each case has panel enough, once those who may not see it are set aside."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement

from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.wording import counted
from cases import key
from cases.models import Study
from reviews.batches.creation import check_panel
from reviews.models import Bar
from reviews.planning.staffing import Panelist
from reviews.protocol.document import Protocol
from reviews.staffing.matching import Matcher, Members
from reviews.staffing.needs import facts_of, person_of
from reviews.staffing.roster import profiles_of


def check_coverage(
    study: Study, protocol: Protocol, panel: list[Panelist], items: Mapping[int, int]
) -> str:
    """Refuse a panel that cannot staff these cases. Return a doubt, if it only may be able to.

    Someone who has stated no specialty or language can still do so when they sign in.
    """
    people = [person_of(profile) for profile in profiles_of(study)]
    matcher = Matcher(people, key.system_ties(study))
    bars = grouped((bar.case_id, bar) for bar in Bar.objects.filter(case__study=study))
    baseline = key.baseline_system(study) if protocol.planning.pairs == "baseline" else None
    no_specialty = {person.member for person in people if not person.specialties}
    no_language = {person.member for person in people if not person.languages}

    @cache
    def suffices(barred: Members, items_of_case: int) -> bool:
        try:
            check_panel(protocol, [p for p in panel if p.member not in barred], [items_of_case])
        except Refusal:
            return False
        return True

    def is_staffed(case: int, barred: Members, by_system: dict[int, Members]) -> bool:
        of_items = _of_items(by_system, protocol.pairwise, baseline)
        return suffices(barred, items[case]) and all(suffices(barred | b, 1) for b in of_items)

    involved, unsuited, unknown = 0, [], []
    for case, facts in facts_of(study.cases.all(), protocol).items():
        if case not in items:
            continue
        needs = facts.needs
        barred = matcher.barred_from_case(
            replace(needs, specialty_required=False, language_required=False)
        ) | {bar.member_id for bar in bars[case] if bar.answer_id is None}
        by_system = {
            system: matcher.barred_from_system(system) for system in facts.systems.values()
        }
        lacking = matcher.barred_from_case(replace(needs, language_required=False)) - no_specialty
        lacking |= matcher.barred_from_case(replace(needs, specialty_required=False)) - no_language
        required = (
            needs.specialty * needs.specialty_required,
            needs.language * needs.language_required,
        )
        if not is_staffed(case, barred, by_system):
            involved += 1
        elif not is_staffed(case, barred | lacking, by_system):
            unsuited.append(required)
        elif not is_staffed(case, barred | matcher.barred_from_case(needs), by_system):
            unknown.append(required)
    if involved:
        raise Refusal(
            f"Too few of the panel may review {counted(involved, 'case')}: nobody reviews a case "
            "that they wrote, answered or read with its systems’ names, or with which they have a "
            "conflict. Invite someone else."
        )
    if unsuited:
        raise Refusal(f"{_too_few(unsuited)} Invite someone who has, or correct the profiles.")
    return f"{_too_few(unknown)} Reviewers can say so when they sign in." if unknown else ""


def _of_items(
    by_system: dict[int, Members], pairwise: bool, baseline: int | None
) -> Iterator[Members]:
    distinct = set(by_system.values())
    if not pairwise:
        return iter(distinct)
    if baseline in by_system:
        return (by_system[baseline] | other for other in distinct)
    return (one | other for one, other in combinations_with_replacement(distinct, 2))


def _too_few(required: list[tuple[str, str]]) -> str:
    wanted = ", ".join(sorted({each for pair in required for each in pair if each})[:5])
    cases = counted(len(required), "case")
    return f"Too few of the panel are known to have what is required for {cases} ({wanted})."
