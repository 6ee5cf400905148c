"""Searching for near-duplicate cases, among texts that differ and among texts from one template.

python -m benchmarks.lineage
"""

import time
from random import Random

from cases.lineage.similarity import alike_sets

WORDS = [f"word{number}" for number in range(5_000)]


def texts_of(count: int, shared_words: int) -> list[str]:
    """Of 80 words. One in a hundred is the text before it, with three words changed."""
    chance = Random(count)
    template, texts = chance.choices(WORDS, k=shared_words), []
    while len(texts) < count:
        texts.append(words := template + chance.choices(WORDS, k=80 - shared_words))
        if len(texts) % 100 == 99:
            texts.append(words.copy())
            for place in chance.sample(range(80), 3):
                texts[-1][place] = "changed"
    return [" ".join(words) for words in texts]


if __name__ == "__main__":
    alike_sets(texts_of(100, 0))
    for shared_words in (0, 50):
        for count in (10_000, 100_000):
            texts, began = texts_of(count, shared_words), time.process_time()
            found = sum(each[0] % 100 == 98 for each in alike_sets(texts))
            print(
                f"{count:7,} cases, {shared_words} words in common: "
                f"{time.process_time() - began:4.1f} s, {found} of {count // 100} found"
            )
