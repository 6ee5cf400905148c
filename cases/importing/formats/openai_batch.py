"""OpenAI's batch files. The input has the questions and the output the answers, by custom_id."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.formats.rows import known_table
from cases.importing.structured.json_cells import first_of
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "an OpenAI batch"


def fits(first: dict[str, Any]) -> bool:
    reply = first.get("response", "")
    is_output = isinstance(reply, dict) or (reply is None and "error" in first)
    return "custom_id" in first and (isinstance(first.get("body"), dict) or is_output)


def read(records: list[Record], path: Path) -> FileTable:
    if "body" in records[0].values:
        return known_table(path, map(_request, records), only_questions=True)
    done = [r for r in records if (r.values["response"] or {}).get("status_code") == 200]
    if not done:
        raise Refusal(f"{path.name}: every request of this batch failed.")
    failed = len(records) - len(done)
    notes = [f"{counted(failed, 'request')} failed, and gave no answer."] if failed else []
    return known_table(path, (row for record in done for row in _answers(record)), notes=notes)


def _request(record: Record) -> Record:
    question = first_of(record.values["body"], "messages", "input", "prompt")
    return Record(record.place, {"case_id": record.values["custom_id"], "question": question})


def _answers(record: Record) -> Iterator[Record]:
    body = record.values["response"]["body"]
    if "choices" in body:
        answers = [[c["message"]] if "message" in c else c["text"] for c in body["choices"]]
    else:
        answers = [body["output"]]
    for run, answer in enumerate(answers, 1):
        row = {"case_id": record.values["custom_id"], "system": body["model"], "run": run}
        yield Record(record.place, row | {"answer": answer})
