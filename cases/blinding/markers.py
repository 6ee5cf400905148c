"""Looking for telltale markers among answers before their texts are stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial

from cases import key
from cases.leak_audit.markers import Telltale, holding_back, markers_shown, telltales
from cases.models import Study
from cases.normalise.values import Blinded

# Answers. A marker in 60% of a system's is in half or fewer of so many in 1 sample of 400.
_A_SYSTEM = 200


def samples_of(strata: Mapping[int, Hashable]) -> list[list[int]]:
    """These answers, in their order, in lots that each have enough of every stratum.

    A remainder joins the lot before it, since among a few anything may look like a telltale.
    """
    sizes, taken = Counter(strata.values()), Counter[Hashable]()
    samples = defaultdict(list)
    for answer, stratum in strata.items():
        last = max(sizes[stratum] // _A_SYSTEM - 1, 0)
        samples[min(taken[stratum] // _A_SYSTEM, last)].append(answer)
        taken[stratum] += 1
    return list(samples.values())


def find_telltales(
    study: Study,
    sample: Mapping[int, Blinded],
    originals: Mapping[int, key.Original],
    new: Collection[int],
) -> list[Telltale]:
    """Also among the new answers alone: a later file may bring debris that the first had not."""
    shown = partial(markers_shown, reasoning=_shows_reasoning(study))
    rows = {
        answer: (originals[answer].code, shown(blinded, originals[answer].own.case))
        for answer, blinded in sample.items()
    }
    adding = {originals[answer].code for answer in sample if answer in new}
    latest = [row for answer, row in rows.items() if answer in new or row[0] not in adding]
    return telltales(rows.values()) + telltales(latest)


def store_telltales(study: Study, found: list[Telltale]) -> bool:
    """Whether any is new. The caller holds the study's lock."""
    stored = [
        study.markers.get_or_create(text=each.marker, defaults={"finding": each.message})
        for each in found
    ]
    return any(is_new for _, is_new in stored)


def marker_holds(study: Study) -> Callable[[Blinded, str], Blinded]:
    """What adds the holds for the study's markers to a blinded answer, given its case's text."""
    markers = set(study.markers.filter(accepted=False).values_list("text", flat=True))
    return partial(holding_back, markers=markers, reasoning=_shows_reasoning(study))


def _shows_reasoning(study: Study) -> bool:
    return bool(study.protocol.get("form", {}).get("show_reasoning"))


def undecided_markers(study: Study) -> list[tuple[str, str]]:
    """Each with its finding, which names no system."""
    removed = study.blinding_rules.filter(is_marker=True).values("phrase")
    found = study.markers.filter(accepted=False).exclude(text__in=removed)
    return list(found.values_list("text", "finding"))
