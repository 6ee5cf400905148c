import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotate.errors import Refusal
from cases.importing import runs, variants
from cases.importing.layout import how_read
from cases.material.exams.options import WORDS, bare
from cases.tables.cells import appears_twice, is_placeholder, plain_number, repeated_key
from cases.tables.headers import role_of
from cases.tables.problems import Problems, listed, quoted
from cases.tables.readers import read_table
from cases.tables.table import Row, Sought, folded, spelling_of
from cases.tables.vocabulary import Vocabulary

UNREADABLE = ""
_HEADERS = {
    "verdict": "verdict judgeverdict winner score judgescore grade pass veredicto veredito",
    "system_a": "systema modela system1 model1 left",
    "system_b": "systemb modelb system2 model2 right",
}
_COLUMNS = Vocabulary(_HEADERS)
_OF_ONE = {
    **dict.fromkeys(("pass", "passed", "1", "correct"), "pass"),
    **dict.fromkeys(("fail", "failed", "0", "incorrect"), "fail"),
    **{word: "pass" if is_ == "yes" else "fail" for word, is_ in WORDS.items() if is_ != "maybe"},
}
_OF_TWO = {
    **dict.fromkeys(("a", "left", "1", "model_a"), "answer_1"),
    **dict.fromkeys(("b", "right", "2", "model_b"), "answer_2"),
    **dict.fromkeys(("tie", "draw", "equal", "tie (bothbad)", "both_bad", "empate"), "tie"),
}
_WANTED_OF_ONE, _WANTED_OF_TWO = "pass or fail, or the least score that passes", "a, b or tie"
_LINEAGE = ("variant", "masking", "run")
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d+)?(e[-+]?\d{1,2})?")


@dataclass(frozen=True)
class JudgeVerdictRow:
    answer_1: int
    answer_2: int | None
    value: str  # "pass" or "fail"; of a pair, "answer_1", "answer_2" or "tie"; or UNREADABLE
    typed: str = field(default="", compare=False)


def read_judge_verdicts(
    path: Path,
    answers: Mapping[tuple[str, str], int],
    *,
    pairwise: bool,
    pass_from: float | None,
    tell: Callable[[str], object] = str,
) -> list[JudgeVerdictRow]:
    """`answers` are by case label and system. With `pass_from`, verdicts are scores."""
    table = read_table(path, Sought("verdicts", _likeness))
    sides = ("system_a", "system_b") if pairwise else ("system",)
    found = {c: [h for h in table.headers if _column(h) == c] for c in ("case", *sides, "verdict")}
    if any(len(headers) != 1 for headers in found.values()):
        raise Refusal(
            f"{table.source}: it needs one column each for {', '.join(found)}. "
            f"The columns are {listed(table.headers)}."
        )
    known = {(case, spelling_of(system)): answer for (case, system), answer in answers.items()}
    labels = _Labels(table.headers, {case for case, _ in answers})
    verdicts: dict[tuple[int, ...], str] = {}
    typed: dict[tuple[int, ...], str] = {}
    problems = Problems(table.source)
    for row in table.rows:
        case, *systems, said = (str(row.cells.get(h, "")).strip() for [h] in found.values())
        with problems.at(row.place):
            case = labels.of(case, row)
            if key := repeated_key(said):
                raise Refusal(appears_twice(key))
            if lacking := [name for name in systems if (case, spelling_of(name)) not in known]:
                raise Refusal(f"{quoted(lacking[0])} has no answer to case {quoted(case)}.")
            shown = tuple(known[case, spelling_of(name)] for name in systems)
            if len(set(shown)) < len(shown):
                raise Refusal("it compares a system with itself.")
            value = _of_pair(said, systems) if pairwise else _of_one(said, pass_from)
            typed[shown] = said
            if verdicts.setdefault(shown, value) != value:
                raise Refusal("it differs from an earlier verdict on the same. Keep one.")
    problems.refuse_if_any()
    if 2 * [*verdicts.values()].count(UNREADABLE) > len(verdicts):
        wanted = _WANTED_OF_TWO if pairwise else _WANTED_OF_ONE
        raise Refusal(f"{table.source}: most of the verdicts cannot be read. Give {wanted}.")
    used = {name.replace("_", " "): header for name, [header] in found.items()}
    used |= {role: h for h in table.headers for role in _LINEAGE if _column(h) == role}
    for note in how_read(table, f"a verdict on {'a pair' if pairwise else 'one answer'}", used):
        tell(note)
    return [
        JudgeVerdictRow(ids[0], ids[1] if pairwise else None, v, typed[ids])
        for ids, v in verdicts.items()
    ]


class _Labels:
    """A row's case, with its variant, masking level and run as the file of answers gave them."""

    def __init__(self, headers: Sequence[str], labels: set[str]) -> None:
        self._headers, self._labels = {_column(header): header for header in headers}, labels
        lineages = map(variants.lineage_of, labels)
        self._variants = {folded(each.variant): each.variant for each in lineages}

    def of(self, case: str, row: Row) -> str:
        variant, level, run = (self._cell(row, role) for role in _LINEAGE)
        if not re.fullmatch(r"([1-9]\d?)?", run):
            raise Refusal(f"the run, {quoted(run)}, is not counted as in the study: 1, 2, 3.")
        variant = variants.variant_named(self._variants.get(folded(variant), variant))
        masking = variants.masking_level(level)
        typed, whole = (
            runs.label_for(variants.Lineage(root, variant, masking).label, int(run or 1))
            for root in (case, _whole(case))
        )
        return typed if typed in self._labels else whole

    def _cell(self, row: Row, role: str) -> str:
        text = str(row.cells.get(self._headers.get(role, ""), "")).strip()
        return "" if is_placeholder(text) else _whole(text)


def _whole(text: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain_number(text))


def _of_one(said: str, pass_from: float | None) -> str:
    if pass_from is None:
        return _among(said, _OF_ONE, _WANTED_OF_ONE)
    if not _NUMBER.fullmatch(score := bare(said)):
        return UNREADABLE
    return "pass" if float(score.replace(",", ".")) >= pass_from else "fail"


def _of_pair(said: str, systems: Sequence[str]) -> str:
    names = list(map(folded, systems))
    if folded(said) not in names:
        return _among(said, _OF_TWO, _WANTED_OF_TWO)
    named = f"answer_{names.index(folded(said)) + 1}"
    if _OF_TWO.get(folded(said), named) != named:
        raise Refusal(
            f"{quoted(said)} is one system’s name and the other’s side. Give left or right."
        )
    return named


def _among(said: str, spellings: Mapping[str, str], wanted: str) -> str:
    """Beside a 2 or a 0.5, a 1 is a point on a scale; and beside a 0 it is no side."""
    word = _whole(bare(said))
    if word not in spellings and _NUMBER.fullmatch(word):
        raise Refusal(f"the number {quoted(said)} is no verdict. Give {wanted}.")
    return spellings.get(word, UNREADABLE)


def _column(header: str) -> str | None:
    return _COLUMNS.role_of(header) or role_of(header)


def _likeness(cells: Sequence[str]) -> int:
    return int({"case", "verdict"} <= set(map(_column, cells)))
