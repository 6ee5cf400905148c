"""Which leftover columns may become case fields.

Fields are not sealed, so none may hold a system's answers or tell its name.
"""

from collections.abc import Collection, Sequence

from cases.tables import headers, vocabulary
from cases.tables.table import FileTable

_LABEL = 80  # characters
_LOOKED_AT = 200  # distinct values


def safe_fields(
    table: FileTable,
    candidates: Sequence[str],
    systems: Collection[str],
    *,
    one_system: bool = False,
) -> list[str]:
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
