"""The same patient, or nearly the same text, in two splits or twice in a study."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from annotate.grouping import grouped
from annotate.wording import counted
from cases.importing.runs import first_run_of
from cases.importing.variants import lineage_of
from cases.tables.table import spelling_of

Kind = Literal["patient", "text"]
_MOST_NAMED = 20


class CaseToCheck(NamedTuple):
    label: str
    patient: str
    split: str
    text: str
    images: str = ""  # equal for cases with the same images


@dataclass(frozen=True)
class Overlap:
    kind: Kind
    across_splits: bool
    size: int
    cases: Sequence[Sequence[str]]  # the first few, each as its label and its split

    @property
    def says(self) -> str:
        named = ", ".join(f"{label} ({split})" if split else label for label, split in self.cases)
        rest = self.size - len(self.cases)
        what = "The same patient" if self.kind == "patient" else "Nearly the same text"
        return f"{what}: {named}{f' and {rest:,} more' * bool(rest)}"


def find_overlaps(entries: Sequence[CaseToCheck]) -> list[Overlap]:
    """Those across splits first. A case's own runs, variants and masking levels make none."""
    once = {first_run_of(entry.label): entry for entry in reversed(entries)}
    # Masked, the records of two different patients may well read the same.
    whole = [entry for label, entry in sorted(once.items()) if not lineage_of(label).masking]
    by_patient = grouped((spelling_of(entry.patient), entry) for entry in whole if entry.patient)
    found = [*_overlaps("patient", by_patient.values()), *_overlaps("text", _alike(whole))]
    return sorted(found, key=lambda overlap: not overlap.across_splits)


def summary(overlaps: Iterable[Overlap]) -> list[str]:
    """It names no case, so a blind coordinator may read it."""
    counts = Counter((overlap.kind, overlap.across_splits) for overlap in overlaps)
    wordings: dict[tuple[Kind, bool], tuple[str, str]] = {
        ("patient", True): ("In more than one split", "patient"),
        ("text", True): ("In more than one split, alike or nearly", "text"),
        ("patient", False): ("In more than one case", "patient"),
        ("text", False): ("In more than one case, alike or nearly", "text"),
    }
    return [
        f"{where}: {counted(counts[key], noun)}."
        for key, (where, noun) in wordings.items()
        if counts[key]
    ]


def _alike(entries: Sequence[CaseToCheck]) -> Iterator[list[CaseToCheck]]:
    """One question about two different images makes two cases."""
    from cases.lineage.similarity import alike_sets  # NumPy would slow every command.

    for places in alike_sets([entry.text for entry in entries]):
        yield from grouped((entries[place].images, entries[place]) for place in places).values()


def _overlaps(kind: Kind, sets: Iterable[list[CaseToCheck]]) -> Iterator[Overlap]:
    for entries in sets:
        if len(entries) > 1 and len({lineage_of(entry.label).root for entry in entries}) > 1:
            # One of each split leads, so that a list that is cut short still shows them all.
            leading = {entry.split: entry for entry in reversed(entries)}
            shown = list(dict.fromkeys((*sorted(leading.values()), *entries[:_MOST_NAMED])))
            cases = [(entry.label, entry.split) for entry in shown[:_MOST_NAMED]]
            yield Overlap(kind, len(leading) > 1, len(entries), cases)
