"""Inspect's logs: one JSON document, or a ZIP of them with the extension .eval."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table, subgroups, with_options
from cases.importing.structured.asides import Asides
from cases.importing.structured.json_cells import within
from cases.importing.structured.replies import REFUSAL, Outcome, outcome_of, unanswered
from cases.tables.archives import content_of, opened
from cases.tables.readers.records import Record
from cases.tables.strict_json import parse_json
from cases.tables.table import FileTable

NAME = "an Inspect log"
HOW = (
    "A sample is a case, its input the question and its target the reference. Scores and events"
    " are not read."
)


def fits(document: dict[str, Any]) -> bool:
    return isinstance(document.get("eval"), dict) and "task" in document["eval"]


def unpacked(path: Path) -> dict[str, Any]:
    with opened(path) as archive:
        names = dict.fromkeys(archive.namelist())  # A sample that was retried is there twice.
        header = "header.json" if "header.json" in names else "_journal/start.json"
        log: dict[str, Any] = json.loads(content_of(archive, header))
        log["samples"] = []
        for name in names:
            if name.startswith("samples/") and name.endswith(".json"):
                with within(f"{path.name}, {name}"):
                    sample = parse_json(content_of(archive, name).decode(), partly_used=True)
                log["samples"].append(sample | {"events": None})  # most of its size
    log["samples"].sort(key=lambda sample: (str(sample["id"]).zfill(20), sample["epoch"]))
    return log


def read(log: dict[str, Any], path: Path) -> FileTable:
    samples = log.get("samples") or []
    notes = Asides(outcomes=Counter(map(_outcome, samples))).describe()
    return known_table(path, (_row(log["eval"], sample) for sample in samples), notes=notes)


def _row(run: dict[str, Any], sample: dict[str, Any]) -> Record:
    attachments, target = sample.get("attachments") or {}, sample.get("target")
    row = {
        # Every task numbers its samples from 1.
        "case_id": f"{run['task'].rpartition('/')[2]}-{sample['id']}",
        "question": with_options(_whole(sample["input"], attachments), sample.get("choices")),
        "system": run["model"],
        "run": sample["epoch"],
        "answer": "" if _outcome(sample) == "failed" else _whole(_generated(sample), attachments),
        "reference": "; ".join(target) if isinstance(target, list) else target,
    }
    place = f"sample {sample['id']}, epoch {sample['epoch']}"
    return Record(place, row | subgroups(sample.get("metadata")))


def _outcome(sample: dict[str, Any]) -> Outcome:
    """Inspect logs some of a vendor's errors as if the model had said them."""
    output = sample.get("output") or {}
    stop = output["choices"][0].get("stop_reason") if output.get("choices") else None
    if error := sample.get("error") or (outcome_of(stop) != "blocked" and output.get("error")):
        return unanswered(error).outcome
    return "failed" if stop == "model_length" else outcome_of(stop)


def _generated(sample: dict[str, Any]) -> list[Any]:
    if _outcome(sample) == "blocked":
        return REFUSAL
    messages: list[Any] = sample.get("messages") or []
    for at, message in enumerate(messages):
        if message["role"] == "assistant" and message.get("source") == "generate":
            return messages[at:]
    return [choice["message"] for choice in sample["output"]["choices"][:1]]


def _whole(value: Any, attachments: dict[str, str]) -> Any:
    """A log keeps long texts apart, and refers to them."""
    if isinstance(value, dict):
        if value.get("type") == "reasoning" and value.get("redacted"):
            return {"type": "reasoning", "reasoning": value.get("summary") or ""}
        if isinstance(value.get("function"), str) and value.keys() & {"arguments", "role"}:
            value = value | {"name": value["function"]}  # of a tool
        return {key: _whole(inner, attachments) for key, inner in value.items()}
    if isinstance(value, list):
        return [_whole(inner, attachments) for inner in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments[value.removeprefix("attachment://")]
    return value
