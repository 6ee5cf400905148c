"""A question's options and its key.

An option is "1", "2" and so on, however it was lettered; or "yes", "no" or "maybe", where true and
false are "yes" and "no".
"""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from cases.material.accents import unaccented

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

    def by_word(self) -> dict[str, str]:
        """The options that are a bare yes, no or maybe, as in "A. True"."""
        return {WORDS[w]: str(n) for n, w in enumerate(map(bare, self.texts), 1) if w in WORDS}

    def show(self, option: str) -> str:
        if not (option.isdigit() and int(option) <= len(self.labels)):
            return option
        return f"({self.labels[int(option) - 1]}) {self.texts[int(option) - 1]}".strip()


def bare(text: str) -> str:
    """Signs stay: "CD4+" is not "CD4-"."""
    return " ".join(unaccented(text).casefold().split()).rstrip(".")


def option_named(label: str) -> str:
    """By the first word of a form's option, such as "B or 2" or "True or yes". Else empty."""
    word = label.split()[0].casefold().rstrip(",.)")
    if len(word) == 1 and word.isascii() and word.isalnum():
        return word if word.isdigit() else str(ord(word) - ord("a") + 1)
    return WORDS.get(word, "")


def options_of(question: str, key: str) -> Options:
    """The key says only whether the question is answered in words, and how options are labelled."""
    first = bare(key.partition("\n")[0])
    runs = [_run(question, labels) for labels in (ascii_uppercase, "123456789")]
    # A stem may number its findings, and then letter its options.
    _, found = max(runs, key=lambda run: run[0])
    if first in WORDS and not found.worded(first):
        return Options()
    if not found.labels and re.fullmatch(r"\(?[a-j1-9]\)?", first):  # They are not in the text.
        labels = "123456789" if (own := first.strip("()").upper()).isdigit() else "ABCDEFGHIJ"
        labels = labels[: max(5, labels.index(own) + 1)]
        return Options(tuple(labels), ("",) * len(labels))
    return found


def _run(question: str, labels: str) -> tuple[int, Options]:
    """Where the last run of two or more labels in order begins, and its options."""
    pattern = rf"\(?(?P<label>[{labels}])(?P<sign>[.):])\s"
    anywhere, on_lines = (
        _last_run(list(re.finditer(rf"(?im){before}{pattern}", question)), labels)
        for before in (r"(?<!\S)", r"^[ \t]*")
    )
    # Among options on lines of their own, "C. difficile" and "Grade 2." are no labels.
    run = anywhere
    if len(on_lines) >= max(len(anywhere), 1):
        is_earlier = "\n" in question[on_lines[-1].end() : anywhere[0].start()]
        run = anywhere if is_earlier else on_lines
    if not run:
        return -1, Options()
    ends = [mark.start() for mark in run[1:]] + [len(question)]
    texts = (question[mark.end() : end].strip() for mark, end in zip(run, ends, strict=True))
    return run[0].start(), Options(tuple(labels[: len(run)]), tuple(texts))


def _last_run(marks: list[re.Match[str]], labels: str) -> list[re.Match[str]]:
    for start in reversed(
        [n for n, mark in enumerate(marks) if mark["label"].upper() == labels[0]]
    ):
        run = [marks[start]]
        for mark in marks[start + 1 :]:
            is_initial = mark["sign"] == "." != run[0]["sign"]  # as in "(B) C. difficile"
            is_next = mark["label"].upper() == labels[len(run) : len(run) + 1]
            run += [mark] * (is_next and not is_initial)
        if len(run) > 1:
            return run
    return []


def key_of(key: str, options: Options) -> str | None:
    """None if it names no option. A blank key annuls its question."""
    first = key.strip().partition("\n")[0]
    if not first or bare(first) in _ANNULLED:
        return ANNULLED
    if not options.labels:
        return WORDS.get(bare(first))
    label = re.fullmatch(r"\(?(\w)(?:\.0|[.)](\s.*)?)?", first.strip())
    labelled, worded = label and options.labelled(label[1]), options.worded(first)
    # "C. difficile" is an option's words, wherever that option stands.
    return (worded or labelled) if label and label[2] else (labelled or worded)
