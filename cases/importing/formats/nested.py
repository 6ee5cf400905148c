"""Records whose questions or answers lie deeper. A value's path, as `data.text`, is its column."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from cases.importing.chart_columns import BESIDE, chart_columns
from cases.importing.structured.messages import holds_messages
from cases.importing.structured.turns import is_dialogue
from cases.tables.headers import Role, best_for, role_of
from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable

_BY_LAST_STEP: tuple[Role, ...] = ("question", "system", "answer")


def plain_table(source: str, records: list[Record], chosen: Collection[str]) -> FileTable:
    """`chosen` are the columns that the user named."""
    records = [each for record in records for each in _one_for_each_system(record)]
    names = dict.fromkeys(name for record in records for name in record.values)
    has_question, has_id = (bool(best_for(role, names)) for role in ("question", "case"))
    texts = {name for r in records for name, value in r.values.items() if isinstance(value, str)}
    whole = chart_columns(names) if has_question or BESIDE.best_for("question", names) else {}
    opened = {
        name
        for record in records
        for name, value in record.values.items()
        if _is_branch(name, value)
        and (
            (role_of(name) in ("question", "answer") and name not in texts)
            or any(path.startswith(f"{name}.") for path in chosen)
            or not (
                has_question
                or name in whole
                or (has_id and not any(best_for(r, value) for r in _BY_LAST_STEP))
            )
        )
    }
    if not opened:
        return table_of(source, records)
    table = table_of(source, (Record(r.place, dict(_leaves(r.values, opened))) for r in records))
    steps = [(header, header.rpartition(".")[2]) for header in table.headers]
    roles = {}
    for role in _BY_LAST_STEP:
        best = best_for(role, (step for _, step in steps))
        found = [header for header, step in steps if step in best]
        if len(found) == 1 and not best_for(role, table.headers):
            roles[role] = found[0]
    if "answer" not in roles:
        roles.pop("system", None)
    return replace(table, roles=roles)


def _is_branch(name: str, value: Any) -> bool:
    is_material = role_of(name) in ("facts", "criteria")
    return isinstance(value, dict) and not is_material and not holds_messages(value)


def _leaves(values: dict[str, Any], opened: Collection[str]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if name in opened and _is_branch(name, value):
            yield from ((f"{name}.{path}", leaf) for path, leaf in _leaves(value, value))
        else:
            yield name, value


def _one_for_each_system(record: Record) -> list[Record]:
    """A question with a list such as [{"model": ..., "answer": ...}] becomes a row for each."""
    for name, value in record.values.items():
        if _lists_answers(name, value):
            rest = {key: each for key, each in record.values.items() if key != name}
            return [Record(record.place, _as_answer(entry, rest)) for entry in value]
    return [record]


def _lists_answers(name: str, value: Any) -> bool:
    if not (value and isinstance(value, list)) or is_dialogue(value):
        return False
    return all(isinstance(entry, dict) and best_for("system", entry) for entry in value) and (
        role_of(name) == "answer" or bool(best_for("answer", value[0]))
    )


def _as_answer(entry: dict[str, Any], case: dict[str, Any]) -> dict[str, Any]:
    """Beside the systems' answers, the case's own "answer" is the key."""
    texts = [] if best_for("answer", entry) else [k for k in ("text", "content") if k in entry][:1]
    own = {"answer" if key in texts else key: value for key, value in entry.items() if key != "id"}
    return {"reference" if key == "answer" else key: value for key, value in case.items()} | own
