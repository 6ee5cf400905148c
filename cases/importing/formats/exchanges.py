"""Requests to a model's API, its replies, or both in a record. A batch's two files join by id."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from annotate.grouping import grouped
from cases.importing.structured.asides import Asides
from cases.importing.structured.json_cells import first_of
from cases.importing.structured.replies import REFUSAL, WRAPPERS, Choice, Reply, is_reply, reply_in
from cases.importing.structured.turns import kind_of, with_speakers
from cases.tables.headers import Role, best_for, known_field, role_of
from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable, Row

NAME = "a model's requests or replies"
HOW = "A request's messages are the question, and each choice in its reply is a run."
_REQUESTS = ("request", "body", "params", "modelInput")
_ASKED = ("messages", "contents", "input", "prompt", "turns")
_IDS = ("custom_id", "recordId", "key")
_ENVELOPE = {*_REQUESTS, *WRAPPERS, *_IDS, "method", "url", "error", "status", "processed_time"}


class NothingAnswered(Refusal):
    """As in the file of errors that comes with a batch's results."""


def fits(first: dict[str, Any]) -> bool:
    if any(isinstance(first[name], str) for name in best_for("answer", first)):
        return False  # a table that only keeps the exchange beside its answer
    if reply_in(first) or ("custom_id" in first and first.get("error")):
        # A row of some table may hold an error too.
        return bool(_id_of(first) or _request_in(first) or reply_in(first | {"error": None}))
    is_script = {"question_id", "turns"} <= first.keys()  # as MT-Bench's questions are
    return (is_script or bool(_request_in(first))) and not best_for("question", first)


def read(records: list[Record], path: Path) -> FileTable:
    asides = Asides()
    replies = [reply_in(record.values) for record in records]
    has_replies = any(replies) or any(
        first_of(r.values, "error", "status") for r in records if _id_of(r.values)
    )
    failed = Reply([Choice("failed", [])] if has_replies else [])
    # An error names no model, and a request may name it otherwise than the replies do.
    serving = grouped(
        (_model_asked(record.values), reply.model)
        for record, reply in zip(records, replies, strict=True)
        if reply and reply.model
    )
    models = {asked: own[0] for asked, own in serving.items() if len({*own}) == 1}
    rows = [
        Record(record.place, row)
        for record, reply in zip(records, replies, strict=True)
        for row in _rows(record.values, reply or failed, models, asides)
    ]
    if not rows:
        raise NothingAnswered(f"{path.name}: every request in it failed.")
    table = table_of(path.name, rows, asides.describe())
    roles: dict[Role, str] = {"case": "case_id", "question": "question", "answer": "answer"}
    roles = {role: header for role, header in roles.items() if header in table.headers}
    return replace(table, roles=roles, only_questions=not has_replies)


def with_its_system(table: FileTable, others: Sequence[FileTable]) -> FileTable:
    """A batch's file of errors names no model. Its blocks belong to the results that lack them."""
    if "system" in table.headers or not table.rows:
        return table
    if any(row.cells.get("answer") != REFUSAL for row in table.rows):
        return table
    answered = grouped(
        (str(row.cells["system"]), str(row.cells.get("case_id")))
        for other in others
        for row in other.rows
        if "system" in row.cells
    )
    blocked = {*map(str, table.column("case_id"))}
    systems = [system for system, cases in answered.items() if blocked.isdisjoint(cases)]
    if len(systems) != 1:
        raise Refusal(
            f"{table.source}: it does not say whose requests were blocked. Add its lines to the "
            "results of the same batch, and give that file instead."
        )
    rows = [Row(row.place, row.cells | {"system": systems[0]}) for row in table.rows]
    return replace(table, headers=(*table.headers, "system"), rows=rows)


def _model_asked(given: dict[str, Any]) -> str:
    return str(_request_in(given).get("model") or "")


def _rows(
    given: dict[str, Any], reply: Reply, models: dict[str, str], asides: Asides
) -> Iterator[dict[str, Any]]:
    row, request = _own_columns(given), _request_in(given)
    if label := _id_of(given):
        row = {"case_id": label} | row
    if not _column("question", row) and (asked := _asked_in(request or given)):
        row["question"] = _without_prefill(asked)
    if not reply.choices:
        yield row
    named = row.pop(_column("system", row), None)
    model = named or reply.model or models.get(_model_asked(given)) or request.get("model")
    for run, choice in enumerate(reply.choices, 1):
        asides.outcomes[choice.outcome] += 1
        if choice.messages:
            system = {"system": model} if model else {}
            runs = {} if _column("run", row) else {"run": run}
            yield row | system | runs | {"answer": choice.messages}


def _column(role: Role, record: dict[str, Any]) -> str:
    return _column_among(role, tuple(record))


@lru_cache(maxsize=256)  # Most records of a log have the same keys.
def _column_among(role: Role, keys: tuple[str, ...]) -> str:
    return next(iter(best_for(role, keys)), "")


def _own_columns(given: dict[str, Any]) -> dict[str, Any]:
    """Those that whoever kept the log added. A vendor's would tell who it is."""
    own = {name: value for name, value in given.items() if name not in _ENVELOPE}
    if is_reply(given):
        own = {name: value for name, value in own.items() if role_of(name) or known_field(name)}
    if _id_of(given) or (is_reply(given) and given.keys() & {"object", "stop_reason"}):
        own.pop("id", None)  # the reply's, not the case's
    return {k: v for k, v in own.items() if k not in _ASKED and role_of(k) != "answer"}


def _id_of(given: dict[str, Any]) -> Any:
    """Beside a question, a "key" is an exam's."""
    return first_of(given, *(_IDS[:-1] if _column("question", given) else _IDS))


def _request_in(given: dict[str, Any]) -> dict[str, Any]:
    for name in _REQUESTS:
        if isinstance(inner := given.get(name), dict) and _asked_in(inner):
            return inner
    return {}


def _asked_in(request: dict[str, Any]) -> Any:
    """OpenAI's "prompt" may be only a stored template's id."""
    asked = first_of(request, *_ASKED)
    return None if isinstance(asked, dict) and "parts" not in asked else asked


def _without_prefill(asked: Any) -> Any:
    """A request may put the first words in the model's mouth."""
    if isinstance(asked, str):
        return asked
    turns = with_speakers(asked if isinstance(asked, list) else [asked], "user")
    return turns[:-1] if len(turns) > 1 and kind_of(turns[-1]) == "clinician" else turns
