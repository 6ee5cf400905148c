"""The part of a data set that a case belongs to, as people spell it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.variants import lineage_of
from cases.material.answer_file import CaseRow
from cases.tables import headers, vocabulary
from cases.tables.cells import is_placeholder
from cases.tables.problems import quoted
from cases.tables.table import FileTable

HIDDEN = "hidden"
_SPELLINGS = {
    "development": "dev devel develop train training desarrollo entrenamiento desenvolvimento"
    " treino treinamento",
    "validation": "val valid validate validacion validacao",
    # A test set counts: hiding a case by mistake can be undone, and publishing one cannot.
    HIDDEN: "hide test testing holdout heldout private secret sealed blind oculto oculta ocultos"
    " ocultas escondido escondida reservado reservada privado privada secreto prueba pruebas"
    " teste testes",
    "dynamic": "dyn live rolling dinamico dinamica",
}
SPLITS = tuple(_SPELLINGS)
_NAMED = {word: name for name, words in _SPELLINGS.items() for word in (name, *words.split())}
_FILLERS = {"set", "split", "data", "cases", "conjunto", "de"}
_MAYBE_HEADERS = {"set", "subset", "dataset", "conjunto", "subconjunto", "division", "divisao"}


def _named(text: str) -> str | None:
    words = [word for word in vocabulary.words(text) if word not in _FILLERS]
    if words == ["hidden", "test"] or words == ["private", "test"]:
        return HIDDEN
    return _NAMED.get("".join(words))


def read_split(text: str) -> str:
    if not text or is_placeholder(text):
        return ""
    if split := _named(text):
        return split
    raise Refusal(
        f"the split, {quoted(text)}, is not development, validation, hidden or dynamic. "
        "Correct it, or rename the column if it means something else."
    )


def holds_splits(table: FileTable, header: str) -> bool:
    """A "set" or a "division" may be anything, so there the values decide."""
    if vocabulary.spelling_key(header) in _MAYBE_HEADERS:
        return any(map(_named, {cell for cell in table.column(header) if isinstance(cell, str)}))
    return headers.known_field(header) == "split"


def inherited(splits: Mapping[str, str]) -> dict[str, str]:
    """By label. What comes from a hidden case is hidden; else a blank takes its parent's split."""
    found = {}
    for label, own in splits.items():
        line, kin = [own], lineage_of(label)
        line.append(splits.get(kin.label, ""))  # its first run
        while parent := kin.parent:
            line.append(splits.get(parent.label, ""))
            kin = parent
        found[label] = HIDDEN if HIDDEN in line else next(filter(None, line), "")
    return found


def describe_splits(cases: Sequence[CaseRow]) -> list[str]:
    counts = Counter(case.fields.get("split", "") for case in cases)
    if not any(counts):
        return []
    shares = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS if counts[split])
    rest = f" The split is blank in {counted(counts[''], 'case')}, and a blank is not hidden."
    return [f"Cases by split: {shares}.{rest * bool(counts[''])}"]
