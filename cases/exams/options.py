"""A question's options and its key.

An option is "1", "2" and so on, however it was lettered; or "yes", "no" or "maybe", where true and
false are "yes" and "no".
"""

import re
import unicodedata
from dataclasses import dataclass
from string import ascii_uppercase

WORDS = {
    word: option
    for option, words in {
        "yes": "yes true si sim verdadero verdadera verdadeiro verdadeira",
        "no": "no false nao falso falsa",
        "maybe": "maybe perhaps quizas quiza talvez",
    }.items()
    for word in words.split()
}
ANNULLED = ""
_ANNULLED = ("annulled", "void", "cancelled", "anulada", "anulado")
_MOST = 10


@dataclass(frozen=True)
class Options:
    """With no labels, the question is answered in words."""

    labels: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()

    def labelled(self, label: str) -> str | None:
        return str(self.labels.index(label.upper()) + 1) if label.upper() in self.labels else None

    def worded(self, text: str) -> str | None:
        found = [n for n, own in enumerate(self.texts, 1) if bare(own) == bare(text) != ""]
        return str(found[0]) if len(found) == 1 else None

    def show(self, option: str) -> str:
        if not (option.isdigit() and int(option) <= len(self.labels)):
            return option
        return f"({self.labels[int(option) - 1]}) {self.texts[int(option) - 1]}".strip()


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def bare(text: str) -> str:
    """Signs stay: "CD4+" is not "CD4-"."""
    return " ".join(unaccented(text).casefold().split()).rstrip(".")


def options_of(question: str, key: str) -> Options:
    """The key says only whether the question is answered in words, and how options are labelled."""
    first = bare(key.partition("\n")[0])
    runs = [_run(question, labels) for labels in (ascii_uppercase[:_MOST], "123456789")]
    # A stem may number its findings, and then letter its options.
    _, found = max(runs, key=lambda run: run[0])
    if first in WORDS and not found.worded(first):
        return Options()
    if not found.labels and re.fullmatch(r"\(?[a-e1-5]\)?", first):  # They are not in the text.
        labels = "12345" if first.strip("()").isdigit() else "ABCDE"
        return Options(tuple(labels), ("",) * len(labels))
    return found


def _run(question: str, labels: str) -> tuple[int, Options]:
    """Where the last run of two or more labels in order begins, and its options."""
    marks = list(re.finditer(rf"(?i)(?<!\S)\(?([{labels}])[.):]\s", question))
    for start in reversed([n for n, mark in enumerate(marks) if mark[1].upper() == labels[0]]):
        run = [marks[start]]
        for mark in marks[start + 1 :]:
            run += [mark] * (mark[1].upper() == labels[len(run) : len(run) + 1])
        if len(run) > 1:
            ends = [mark.start() for mark in run[1:]] + [len(question)]
            texts = (question[m.end() : end].strip() for m, end in zip(run, ends, strict=True))
            return run[0].start(), Options(tuple(labels[: len(run)]), tuple(texts))
    return -1, Options()


def key_of(key: str, options: Options) -> str | None:
    """None if it names no option. A blank key annuls its question."""
    first = key.strip().partition("\n")[0]
    if not first or bare(first) in _ANNULLED:
        return ANNULLED
    if not options.labels:
        return WORDS.get(bare(first))
    label = re.fullmatch(r"\(?(\w)(?:\.0|[.)](?:\s.*)?)?", first.strip())
    return (label and options.labelled(label[1])) or options.worded(first)
