"""HealthBench's conversations with their rubrics, and its meta-evaluation file."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotate.grouping import grouped
from cases.importing.formats.rows import known_table, subgroups
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "HealthBench"
HOW = "Each conversation is a case, and its rubrics are the criteria."
_MODEL_COLUMN = "model completion "


def fits(first: dict[str, Any]) -> bool:
    return isinstance(first.get("prompt"), list) and (
        {"prompt_id", "rubrics", "example_tags"} <= first.keys()
        or {"completion", "rubric", "binary_labels"} <= first.keys()
    )


def read(records: list[Record], path: Path) -> FileTable:
    if "binary_labels" in records[0].values:
        return known_table(path, _graded_answers(records))
    table = known_table(path, map(_conversation, records), only_questions=True)
    return replace(table, spare=tuple(h for h in table.headers if h.startswith(_MODEL_COLUMN)))


def _conversation(record: Record) -> Record:
    given = record.values
    ideal = given.get("ideal_completions_data") or {}
    models = ideal.get("ideal_completions_ref_completions") or []
    named = (tag.rpartition(":") for tag in given["example_tags"])
    tags = grouped((name or "tags", value) for name, _, value in named)
    row = {
        "case_id": given["prompt_id"],
        "question": given["prompt"],
        "criteria": given["rubrics"],
        "ideal_completion": ideal.get("ideal_completion"),
        **{f"{_MODEL_COLUMN}{number}": text for number, text in enumerate(models, 1)},
        **subgroups({name: "; ".join(values) for name, values in tags.items()}),
    }
    return Record(record.place, row)


def _graded_answers(records: list[Record]) -> Iterator[Record]:
    """It has a line for each answer and criterion, and does not say who wrote the answers."""
    for lines in grouped((json.dumps(each.values["prompt"]), each) for each in records).values():
        criteria = list(dict.fromkeys(line.values["rubric"] for line in lines))
        answers = {line.values["completion"]: line.place for line in lines}
        for run, (answer, place) in enumerate(answers.items(), 1):
            row = {"question": lines[0].values["prompt"], "criteria": criteria}
            yield Record(place, row | {"run": run, "answer": answer})
