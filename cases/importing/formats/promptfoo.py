"""promptfoo's results. A system is one provider under one prompt; a case is a test's variables."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table
from cases.tables.readers.records import Record
from cases.tables.table import FileTable

NAME = "promptfoo results"


def fits(document: dict[str, Any]) -> bool:
    results = document.get("results")
    return isinstance(results, dict) and isinstance(results.get("results"), list)


def read(document: dict[str, Any], path: Path) -> FileTable:
    numbered = list(enumerate(document["results"]["results"], 1))
    numbered.sort(key=lambda entry: (entry[1]["testIdx"], entry[1]["promptIdx"]))
    columns: dict[str, set[int]] = {}
    for _, result in numbered:
        columns.setdefault(_provider(result), set()).add(result["promptIdx"])
    runs: Counter[tuple[str, str]] = Counter()
    rows = []
    for number, result in numbered:
        system, question = _provider(result), _question(result)
        if len(prompts := sorted(columns[system])) > 1:
            system += f" (prompt {prompts.index(result['promptIdx']) + 1})"
        runs[system, question] += 1  # A repeated test gets a new index.
        output = (result.get("response") or {}).get("output")
        row = {"question": question, "system": system, "run": runs[system, question]}
        rows.append(Record(f"result {number}", row | {"answer": _tagged(_text(output))}))
    return known_table(path, rows)


def _provider(result: dict[str, Any]) -> str:
    return str(result["provider"].get("label") or result["provider"]["id"])


def _question(result: dict[str, Any]) -> str:
    """Not the prompt as sent, which differs between systems and would tell them apart."""
    given = {k: _text(v) for k, v in sorted((result.get("vars") or {}).items()) if k[:1] != "_"}
    if len(given) > 1:
        return "\n\n".join(f"{name}: {value}" for name, value in given.items())
    return next(iter(given.values())) if given else str(result["prompt"]["raw"])


def _tagged(output: str) -> str:
    """promptfoo writes "Thinking: ", the reasoning, a blank line and the answer.

    Where several blank lines could be that one, the tag is left open, which holds the answer.
    """
    reasoning = output.removeprefix("Thinking: ")
    if reasoning == output or "\nSignature: " in output:  # That ends it, as the normaliser knows.
        return output
    for gap in (r"\n{3,}", r"\n{2,}"):  # Reasoning often ends with a line break of its own.
        if len(pieces := re.split(gap, reasoning.strip())) == 2:
            return f"<think>{pieces[0]}</think>\n\n{pieces[1]}"
    return f"<think>{reasoning}"


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
