"""Reads a model judge's verdicts: on single answers, or on pairs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.headers import role_of, spelling_key
from cases.importing.problems import Problems, listed, quoted
from cases.importing.readers import read_table
from cases.importing.readers.sought import Sought
from cases.importing.table import folded

UNREADABLE = ""
_HEADERS = {
    "verdict": "verdict judgeverdict winner score judgescore grade pass veredicto veredito",
    "system_a": "systema modela system1 model1 left",
    "system_b": "systemb modelb system2 model2 right",
}
_COLUMNS = {key: column for column, keys in _HEADERS.items() for key in keys.split()}
_OF_ONE = {"pass": "pass passed yes true 1 correct", "fail": "fail failed no false 0 incorrect"}
_OF_TWO = {"answer_1": "a left 1 model_a", "answer_2": "b right 2 model_b", "tie": "tie draw equal"}


@dataclass(frozen=True)
class JudgeVerdictRow:
    answer_1: int
    answer_2: int | None
    value: str  # "pass" or "fail"; of a pair, "answer_1", "answer_2" or "tie"; or UNREADABLE


def read_judge_verdicts(
    path: Path, answers: Mapping[tuple[str, str], int], *, pairwise: bool, pass_from: float | None
) -> list[JudgeVerdictRow]:
    """`answers` are by case label and system. With `pass_from`, verdicts are scores."""
    table = read_table(path, Sought("verdicts", _likeness, "Delete or hide the others."))
    sides = ("system_a", "system_b") if pairwise else ("system",)
    found = {c: [h for h in table.headers if _column(h) == c] for c in ("case", *sides, "verdict")}
    if any(len(headers) != 1 for headers in found.values()):
        raise Refusal(
            f"{table.source}: it needs one column each for {', '.join(found)}. "
            f"The columns are {listed(table.headers)}."
        )
    known = {(case, folded(system)): answer for (case, system), answer in answers.items()}
    verdicts: dict[tuple[int, ...], str] = {}
    problems = Problems(table.source)
    for row in table.rows:
        case, *systems, said = (str(row.cells.get(h, "")).strip() for [h] in found.values())
        case = re.sub(r"^(\d+)\.0$", r"\1", case)
        if lacking := [name for name in systems if (case, folded(name)) not in known]:
            problems.add(row.place, f"{quoted(lacking[0])} has no answer to case {quoted(case)}.")
            continue
        shown = tuple(known[case, folded(name)] for name in systems)
        value = _of_pair(said, systems) if pairwise else _of_one(said, pass_from)
        if len(set(shown)) < len(shown):
            problems.add(row.place, "it compares a system with itself.")
        elif verdicts.setdefault(shown, value) != value:
            problems.add(row.place, "it differs from an earlier verdict on the same. Keep one.")
    problems.refuse_if_any()
    _check_readable(table.source, list(verdicts.values()), pairwise)
    return [JudgeVerdictRow(ids[0], ids[1] if pairwise else None, v) for ids, v in verdicts.items()]


def _check_readable(source: str, values: Sequence[str], pairwise: bool) -> None:
    """A score from 1 to 5 must not pass for a 1 and four unreadable verdicts."""
    if 2 * values.count(UNREADABLE) > len(values):
        wanted = "a, b or tie" if pairwise else "pass or fail, or the least score that passes"
        raise Refusal(f"{source}: most of the verdicts cannot be read. Give {wanted}.")


def _of_one(said: str, pass_from: float | None) -> str:
    if pass_from is None:
        return _among(said, _OF_ONE)
    if not re.fullmatch(r"-?\d{1,9}([.,]\d+)?", said):
        return UNREADABLE
    return "pass" if float(said.replace(",", ".")) >= pass_from else "fail"


def _of_pair(said: str, systems: Sequence[str]) -> str:
    names = list(map(folded, systems))
    return (
        f"answer_{names.index(folded(said)) + 1}"
        if folded(said) in names
        else _among(said, _OF_TWO)
    )


def _among(said: str, spellings: Mapping[str, str]) -> str:
    word = said.casefold().removesuffix(".0").rstrip(".")
    return next((value for value, words in spellings.items() if word in words.split()), UNREADABLE)


def _column(header: str) -> str | None:
    return _COLUMNS.get(spelling_key(header)) or role_of(header)


def _likeness(cells: Sequence[str]) -> int:
    return int({"case", "verdict"} <= set(map(_column, cells)))
