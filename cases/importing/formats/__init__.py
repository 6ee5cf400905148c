"""What evaluation tools and benchmarks write, as tables with their columns already known.

To add a format, write a module with `NAME`, `HOW`, `fits` and `read`, and list it here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from annotate.errors import Refusal
from cases.importing.choices import chosen_roles
from cases.importing.formats import (
    agentclinic,
    chat,
    exchanges,
    healthbench,
    inspect_log,
    label_studio,
    lm_eval,
    medagentbench,
    medqa,
    promptfoo,
    pubmedqa,
)
from cases.importing.formats.nested import plain_table
from cases.importing.structured.fhir_tasks import is_bundle
from cases.importing.structured.turns import is_dialogue
from cases.material.answer_file import Columns
from cases.tables.headers import best_for
from cases.tables.problems import Unclear, listed, quoted
from cases.tables.readers.records import (
    Record,
    json_document,
    json_lines,
    lists_in,
    passed_over,
    records_in,
)
from cases.tables.table import FileTable

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval")
_LOOKED_AT = 20  # records
_RECORDS = (
    agentclinic,
    medagentbench,
    promptfoo,
    lm_eval,
    healthbench,
    medqa,
    pubmedqa,
    exchanges,
    label_studio,
    chat,
)


def read_format(path: Path, columns: Columns, sheets: list[str]) -> list[FileTable]:
    """JSON in no known format is a plain table. A file that only describes another has none.

    A document's lists are chosen among as a workbook's sheets are, and are added to `sheets`.
    """
    if path.suffix.lower() == ".eval":
        with _as_written_by(inspect_log.NAME, path):
            return [_read_by(inspect_log, inspect_log.unpacked(path), path, ())]
    if path.suffix.lower() != ".json":
        return [_table(*json_lines(path), path, columns)]
    document, notes = json_document(path)
    if lm_eval.is_summary(document) or is_bundle(document):
        return []
    if isinstance(document, dict) and inspect_log.fits(document):
        return [_read_by(inspect_log, document, path, notes)]
    if (results := promptfoo.results_in(document)) is not None:
        numbered = [Record(f"result {n}", result) for n, result in enumerate(results, 1)]
        return [_read_by(promptfoo, numbered, path, notes)]
    is_one_record = isinstance(document, dict) and _is_known(document)
    lists = {} if is_one_record else lists_in(document)
    if not lists:
        entries = [document] if is_one_record else _as_records(document)
        return [_table(records_in(entries, path.name), notes, path, columns)]
    lists = {name: _as_records(entries) for name, entries in lists.items()}
    wanted = [name for name, entries in lists.items() if _holds_cases(entries[0])] or list(lists)
    if len(lists) > 1:
        sheets += lists
        if columns.sheet and columns.sheet not in lists:
            cause = f"it has no list {quoted(columns.sheet)}. Its lists are {listed(list(lists))}."
            raise Unclear(f"{path.name}: {cause}", "sheet")
        wanted = [columns.sheet] if columns.sheet else wanted
    shared = {key: document[key] for key in best_for("system", document)[:1]}
    shared = {key: value for key, value in shared.items() if isinstance(value, str)}
    tables = []
    for name in wanted:
        records = records_in(lists[name], path.name)
        if not best_for("system", records[0].values):
            records = [Record(record.place, record.values | shared) for record in records]
        said = (*notes, passed_over(document, name, [*wanted, *shared]))
        source = f"{path.name}, list {quoted(name)}" if len(wanted) > 1 else path.name
        tables.append(replace(_table(records, said, path, columns), name=name, source=source))
    return tables


def _as_records(entries: Any) -> Any:
    """A bare list of turns is one conversation, and other lists in a list are only its pages."""
    if not isinstance(entries, list):
        return entries
    if is_dialogue(entries):
        return [{"messages": entries}]
    return [r for e in entries for r in (_as_records(e) if e and isinstance(e, list) else [e])]


def _is_known(record: dict[str, Any]) -> bool:
    return any(tool.fits(record) for tool in _RECORDS)


def _holds_cases(first: Any) -> bool:
    if not isinstance(first, dict):
        return False
    names = [
        *first,
        *(name for inner in first.values() if isinstance(inner, dict) for name in inner),
    ]
    is_logged = _is_known(first) and not label_studio.fits(first)  # Anything may be under "data".
    return is_logged or bool(best_for("question", names) or best_for("answer", names))


def _table(
    records: list[Record], notes: tuple[str, ...], path: Path, columns: Columns
) -> FileTable:
    for tool in _RECORDS:
        if records and tool.fits(records[0].values):
            return _read_by(tool, records, path, notes)
    # A log's first conversation may be empty.
    if not any(best_for("question", r.values) for r in records[:1]) and any(
        chat.fits(record.values) for record in records[1:_LOOKED_AT]
    ):
        return _read_by(chat, records, path, notes)
    chosen = [*chosen_roles(columns).values(), *columns.systems, *columns.fields, *columns.shown]
    table = plain_table(path.name, records, chosen)
    return replace(table, notes=(*notes, *table.notes))


def _read_by(tool: ModuleType, content: Any, path: Path, notes: tuple[str, ...]) -> FileTable:
    with _as_written_by(tool.NAME, path):
        table: FileTable = tool.read(content, path)
    return table.noting(tool.NAME, (*notes, tool.HOW))


@contextmanager
def _as_written_by(name: str, path: Path) -> Iterator[None]:
    """Readers take their format's shape for granted, so a file that departs from it ends here."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        lacks = f" ({error} is missing)" if isinstance(error, KeyError) else ""
        raise Refusal(
            f"{path.name}: it begins like {name}, but part of it is not in that format{lacks}."
        ) from error
