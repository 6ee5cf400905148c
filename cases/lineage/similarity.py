"""Finding texts that are nearly the same, without comparing each with every other."""

import re
from collections.abc import Iterator, Sequence
from hashlib import shake_128
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from annotate.grouping import grouped
from cases.material.accents import unaccented

ALIKE = 0.7  # the share of their pairs of neighbouring words that two texts have in common
_WORTH_CHECKING = 0.6  # as estimated from the sketches, whose standard error is 0.04
_BANDS, _ROWS = 32, 4
_AT_ONCE = 20_000
# Multiplying by an odd number shuffles the 32-bit numbers.
_FACTORS = np.frombuffer(shake_128().digest(4 * _BANDS * _ROWS), "<u4") | np.uint32(1)
# Chinese and Japanese have no spaces, so each character stands for a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def alike_sets(texts: Sequence[str]) -> list[list[int]]:
    """The places of texts that a chain of near-duplicates links, in sets of two or more."""
    places = grouped((words_of(text), place) for place, text in enumerate(texts))
    distinct = list(places)
    # Not SciPy's DisjointSet, whose imports would stay in the server's memory: 20 MB.
    linked = [[each] for each in range(len(distinct))]
    for one, other in _candidates(distinct):
        if linked[one] is not linked[other] and _are_alike(distinct[one], distinct[other]):
            smaller, larger = sorted((linked[one], linked[other]), key=len)
            larger += smaller
            for each in smaller:
                linked[each] = larger
    once = (found for each, found in enumerate(linked) if found[0] == each)
    sets = (sorted(p for each in found for p in places[distinct[each]]) for found in once)
    return sorted(found for found in sets if len(found) > 1)


def words_of(text: str) -> str:
    plain = unaccented(text)
    return " ".join(_WORD.findall(plain.casefold())) or text


def _pairs_of(words: str) -> set[str]:
    return set(map(" ".join, pairwise(words.split()))) or {words}


def _are_alike(one: str, other: str) -> bool:
    first, second = _pairs_of(one), _pairs_of(other)
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) >= ALIKE


def sketches_of(texts: Sequence[str]) -> NDArray[np.uint32]:
    """MinHash. Some sketches are stored, so its hash functions must never change."""
    sketches = np.empty((len(texts), _BANDS * _ROWS), dtype=np.uint32)
    for row, text in enumerate(texts):
        pairs = np.fromiter(map(crc32, map(str.encode, _pairs_of(text))), np.uint32)
        sketches[row] = np.multiply.outer(pairs, _FACTORS).min(axis=0)
    return sketches


def _candidates(texts: Sequence[str]) -> Iterator[list[int]]:
    """Locality-sensitive hashing, in which a text meets only its neighbours in each bucket.

    Whole buckets would be quadratic for texts from one template.
    """
    sketches = sketches_of(texts)
    for start in range(0, _BANDS * _ROWS, _ROWS):
        # Further rows order a bucket, so that its most alike texts are neighbours.
        rows = sketches.take(range(start, start + 2 * _ROWS), axis=1, mode="wrap")
        order = np.lexsort(rows.T[::-1])
        band = rows[order, :_ROWS]
        pairs = np.column_stack((order[:-1], order[1:]))[(band[:-1] == band[1:]).all(axis=1)]
        for at in range(0, len(pairs), _AT_ONCE):
            some = pairs[at : at + _AT_ONCE]
            estimates = (sketches[some[:, 0]] == sketches[some[:, 1]]).mean(axis=1)
            yield from some[estimates >= _WORTH_CHECKING].tolist()
