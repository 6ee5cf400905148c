"""Decides which columns of a wide file hold answers, and which of the rest may be case fields.

No list can name every product, so a header that says nothing is judged by its cells.
"""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import median

from cases.importing.structured.messages import holds_messages
from cases.importing.structured.turns import is_dialogue
from cases.tables import headers, vocabulary
from cases.tables.table import Cell, FileTable, as_written

_NUMBER_DATE_OR_FLAG = re.compile(r"[-+\d\s.,:/%TZ]*\d[%Z]?|true|false", re.IGNORECASE)
_SIDE = re.compile(r"\s*[(\[](?:option|opci[oó]n|opção|choice) \w[)\]]", re.IGNORECASE)
_SENTENCE = 40  # characters
_LABEL = 80  # characters
_LOOKED_AT = 200  # distinct values


class Holds(Enum):
    ANSWERS = auto()
    PROBABLY_ANSWERS = auto()
    PROBABLY_FACTS = auto()
    FACTS = auto()


@dataclass(frozen=True)
class _Content:
    filled: int
    usual_length: float
    is_figures: bool
    is_mostly_figures: bool
    is_repetitive: bool


def judge_columns(table: FileTable, candidates: Sequence[str]) -> dict[str, Holds]:
    """What each candidate holds. Empty columns get no entry."""
    contents = {h: _content(cells) for h in candidates if (cells := table.column(h))}
    rivals = [
        content for h, content in contents.items() if not headers.describes_the_case(_bare(h))
    ]
    fullest = _Content(
        filled=max((rival.filled for rival in rivals), default=0),
        usual_length=max((rival.usual_length for rival in rivals), default=0),
        is_figures=all(rival.is_figures for rival in rivals),
        is_mostly_figures=all(rival.is_mostly_figures for rival in rivals),
        is_repetitive=all(rival.is_repetitive for rival in rivals),
    )
    return {h: _judge(_bare(h), content, fullest, len(rivals)) for h, content in contents.items()}


def _bare(header: str) -> str:
    """Without the side on which raters saw it, as in "gpt-4 (Option A)"."""
    return _SIDE.sub("", header) or header


def _content(cells: Sequence[Cell]) -> _Content:
    written = [json.dumps(c) if _is_dialogue(c) else c for c in cells]
    texts = [text for text in written if isinstance(text, str)]
    figures = [len(t) < _SENTENCE and bool(_NUMBER_DATE_OR_FLAG.fullmatch(t)) for t in texts]
    return _Content(
        filled=len(cells),
        usual_length=median(map(_length, texts)) if texts else 0,
        is_figures=all(figures),
        is_mostly_figures=4 * sum(figures) >= 3 * len(figures) > 0,
        is_repetitive=len(texts) >= 4 and len(set(texts)) * 2 <= len(texts),
    )


def _is_dialogue(cell: Cell) -> bool:
    return is_dialogue(cell) or (isinstance(cell, dict) and holds_messages(cell))


def _length(text: str) -> int:
    """A dialogue counts as a short answer, or the plain answers beside it would pass for labels."""
    return 2 * _SENTENCE if holds_messages(text) else len(text)


def _judge(header: str, content: _Content, fullest: _Content, rivals: int) -> Holds:
    if headers.is_unnamed(header):
        return Holds.FACTS if content.is_figures else Holds.PROBABLY_FACTS
    if headers.describes_the_case(header):
        if headers.only_describes_the_case(header) or content.is_figures:
            return Holds.FACTS
        # "gpt-4 comments" is no system, but "gpt-4 with references" is.
        is_labels = _reads_like_labels(content, fullest) and not headers.names_a_model(header)
        return Holds.FACTS if is_labels else Holds.PROBABLY_FACTS
    if headers.role_of(header) == "answer":
        # Beside other systems, a bare "answer" is usually the reference.
        return Holds.PROBABLY_FACTS if rivals > 1 else Holds.PROBABLY_ANSWERS
    is_named = headers.names_a_model(header) or headers.says_answer(header)
    if content.is_figures and content.usual_length and not fullest.is_figures:
        return Holds.PROBABLY_FACTS if is_named else Holds.FACTS
    if as_written(header) != header:  # A name that recurs is seldom a system's.
        return Holds.PROBABLY_FACTS
    if is_named:
        return Holds.ANSWERS
    if headers.role_of(header) or _reads_like_labels(content, fullest):
        return Holds.PROBABLY_FACTS
    if headers.names_a_source(header):
        return Holds.ANSWERS
    if content.is_mostly_figures and not fullest.is_mostly_figures:  # but for an "about 3"
        return Holds.PROBABLY_FACTS
    if content.filled * 2 < fullest.filled:
        return Holds.PROBABLY_FACTS
    return Holds.PROBABLY_ANSWERS if content.is_figures or rivals == 1 else Holds.ANSWERS


def _reads_like_labels(content: _Content, fullest: _Content) -> bool:
    if content.usual_length >= 2 * _SENTENCE:
        return False
    much_shorter = fullest.usual_length >= max(_SENTENCE, 4 * content.usual_length)
    repeats_alone = content.is_repetitive and not fullest.is_repetitive
    return much_shorter or repeats_alone or not content.usual_length


def safe_fields(
    table: FileTable,
    candidates: Sequence[str],
    systems: Collection[str],
    *,
    one_system: bool = False,
) -> list[str]:
    """Fields are not sealed, so none may hold a system's answers or tell its name."""
    names = {_spaced(name) for name in systems}
    return [
        header
        for header in candidates
        if headers.known_field(header)
        or not (
            headers.is_unnamed(header)
            or headers.names_an_author(header)
            or headers.role_of(header) == "system"
            or _names_a_system(header, names)
            or _holds_names(table, header, names, one_system)
        )
    ]


def _holds_names(table: FileTable, header: str, names: set[str], one_system: bool) -> bool:
    values = list(dict.fromkeys(c for c in table.column(header) if isinstance(c, str)))
    # Such as its provider or its temperature.
    if one_system and len(values) == 1 and len(table.rows) > 1:
        return True
    labels = [value for value in values[:_LOOKED_AT] if len(value) <= _LABEL]
    telling = {name for name in names if len(name) > 5}  # A system "A" is not in "Hepatitis A".
    naming = sum(_names_a_system(label, telling) for label in labels)
    return naming * 2 > len(values[:_LOOKED_AT])


def _names_a_system(text: str, names: set[str]) -> bool:
    spaced = _spaced(text)
    return headers.names_a_model(text) or any(name in spaced for name in names)


def _spaced(text: str) -> str:
    return f" {' '.join(vocabulary.words(text))} "
