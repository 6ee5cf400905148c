"""Whether each case has panel enough, once those who may not see it are set aside."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement
from typing import Literal

from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.wording import counted
from cases import key
from cases.models import Study
from reviews.batches.creation import check_panel
from reviews.models import Bar
from reviews.planning.staffing import Panelist
from reviews.protocol.document import Protocol
from reviews.staffing.matching import Matcher, Members, Needs
from reviews.staffing.needs import facts_of, person_of
from reviews.staffing.roster import profiles_of

_Shortage = Literal["involved", "unsuited", "unknown"]


def check_coverage(
    study: Study, protocol: Protocol, panel: list[Panelist], items: Mapping[int, int]
) -> str:
    """Refuse a panel that cannot staff these cases. Return a doubt, if it only may be able to.

    Someone who has stated no specialty or language can still do so when they sign in.
    """
    people = [person_of(profile) for profile in profiles_of(study)]
    matcher = Matcher(people, key.system_ties(study))
    bars = grouped(Bar.objects.filter(case__study=study, answer=None).values_list("case", "member"))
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

    @cache
    def shortage(needs: Needs, kept_out: Members, items_of_case: int) -> _Shortage | None:
        by_system = {system: matcher.barred_from_system(system) for system in needs.systems}

        def is_staffed(barred: Members) -> bool:
            of_items = _of_items(by_system, protocol.pairwise, baseline)
            each_item = (suffices(barred | more, 1) for more in of_items)
            return suffices(barred, items_of_case) and all(each_item)

        barred = kept_out | matcher.barred_from_case(
            replace(needs, specialty_required=False, language_required=False)
        )
        lacking = matcher.barred_from_case(replace(needs, language_required=False)) - no_specialty
        lacking |= matcher.barred_from_case(replace(needs, specialty_required=False)) - no_language
        if not is_staffed(barred):
            return "involved"
        if not is_staffed(barred | lacking):
            return "unsuited"
        return None if is_staffed(barred | matcher.barred_from_case(needs)) else "unknown"

    short = grouped(
        (shortage(facts.needs, frozenset(bars[case]), items[case]), facts.needs)
        for case, facts in facts_of(study.cases.all(), protocol).items()
        if case in items
    )
    involved, unsuited, unknown = len(short["involved"]), short["unsuited"], short["unknown"]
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


def _too_few(of_cases: list[Needs]) -> str:
    required = {needs.specialty for needs in of_cases if needs.specialty_required}
    required |= {needs.language for needs in of_cases if needs.language_required}
    wanted, cases = ", ".join(sorted(required - {""})[:5]), counted(len(of_cases), "case")
    return f"Too few of the panel are known to have what is required for {cases} ({wanted})."
