"""Knowing a case again after it has been removed, from digests alone."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from annotate.audit.chain import sha256
from annotate.grouping import grouped
from cases.lineage.charts import chart_texts
from cases.lineage.similarity import sketches_of, words_of
from cases.material.parts import case_text, stored_parts
from cases.models import Case, CaseImage

# Shares of the sketch. Different cases from one template are alike too, so the id counts.
_UNDER_ITS_ID = 0.3
_UNDER_ANY_ID = 0.7


@dataclass(frozen=True)
class Likeness:
    label: str
    text: str
    images: str  # empty if it has none
    sketch: list[int]


def likenesses(cases: QuerySet[Case]) -> dict[int, Likeness]:
    pictures: dict[int, str] = defaultdict(str)
    images = CaseImage.objects.filter(case__in=cases).order_by("number")
    for case, content in images.values_list("case", "content").iterator(10):
        pictures[case] = sha256(pictures[case] + hashlib.sha256(content).hexdigest())
    found, charts = {}, chart_texts(cases)
    for pk, label, question, parts in cases.values_list("pk", "label", "question", "parts"):
        words = words_of(case_text(question, stored_parts(parts), charts.get(pk, "")))
        [sketch] = sketches_of([words]).tolist()
        found[pk] = Likeness(sha256(label), sha256(words), pictures[pk], sketch)
    return found


def same_cases(earlier: Sequence[Likeness], cases: Mapping[int, Likeness]) -> Iterator[list[int]]:
    """For each earlier one: the cases with its text, or else the one that is a correction of it."""
    row_of = {each.label: row for row, each in enumerate(cases.values())}
    by_text = grouped((each.text, pk) for pk, each in cases.items())
    ids, sketches = list(cases), np.array([each.sketch for each in cases.values()], np.uint32)
    by_hash = np.ascontiguousarray(sketches.T)  # Summing whole rows is several times as fast.
    for old in earlier:
        same = by_text.get(old.text, [])
        if cases and not same:
            sketch, namesake = np.array(old.sketch, np.uint32), row_of.get(old.label)
            if namesake is not None and (sketches[namesake] == sketch).mean() >= _UNDER_ITS_ID:
                same = [ids[namesake]]
            else:
                shared = (by_hash == sketch[:, None]).sum(axis=0, dtype=np.uint16)
                if shared.max() >= _UNDER_ANY_ID * len(sketch):
                    same = [ids[shared.argmax()]]
        # One question may be asked of many images. If none is the same, they may be new copies.
        yield [pk for pk in same if cases[pk].images == old.images] or [
            pk for pk in same if len(same) == 1 or cases[pk].label == old.label
        ]
