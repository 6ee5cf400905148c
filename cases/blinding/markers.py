"""Looking for telltale markers before a run stores any text, and keeping those found."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import partial

from cases import key
from cases.leak_audit.markers import Telltale, holding_back, markers_shown, telltales
from cases.models import Study
from cases.normalise import Blinded

_A_SYSTEM = (
    200  # answers; enough to tell "most" from "hardly any", and few enough to keep in memory
)


def sample_of(originals: Mapping[int, key.Original], new: Collection[int]) -> list[int]:
    """Ids were dealt at random, so each system's first are a fair sample, of old and of new."""
    taken: Counter[tuple[str, bool]] = Counter()
    sample = []
    for answer in sorted(originals):
        taken[stratum := (originals[answer].code, answer in new)] += 1
        if taken[stratum] <= _A_SYSTEM:
            sample.append(answer)
    return sample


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
    adding = {originals[answer].code for answer in new if answer in originals}
    latest = [row for answer, row in rows.items() if answer in new or row[0] not in adding]
    return telltales(rows.values()) + telltales(latest)


def store_telltales(study: Study, found: list[Telltale]) -> None:
    """The caller holds the study's lock."""
    for each in found:
        study.markers.get_or_create(text=each.marker, defaults={"finding": each.message})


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
