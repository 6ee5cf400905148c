"""promptfoo's results. A system is one provider under one prompt; a case is a test's variables."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table, subgroups
from cases.tables.headers import known_field
from cases.tables.problems import listed
from cases.tables.readers.records import Record
from cases.tables.table import FileTable
from cases.tables.vocabulary import words

NAME = "promptfoo results"
_LONGER_THAN_AN_OPTION = 100  # characters
_GOLD = {"answer", "expected", "gold", "golden", "ideal", "reference", "target", "truth"}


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
    unsent = _unsent([result for _, result in numbered])
    gold = [name for name in unsent if known_field(name) == "reference"]
    gold += [name for name in unsent if {*words(name)} - {"output", "response"} <= _GOLD]
    rows = []
    for number, result in numbered:
        system, question = _provider(result), _question(result, unsent)
        if len(prompts := sorted(columns[system])) > 1:
            system += f" (prompt {prompts.index(result['promptIdx']) + 1})"
        runs[system, question] += 1  # A repeated test gets a new index.
        response, given = result.get("response") or {}, _variables(result)
        output = None if response.get("error") else response.get("output")
        row = {"question": question, "system": system, "run": runs[system, question]}
        row |= subgroups({name: given.get(name) for name in unsent if not _is_gold(name)})
        if gold:
            row["reference"] = _text(given.get(gold[0]))
        rows.append(Record(f"result {number}", row | {"answer": _tagged(_text(output))}))
    notes = [f"Not in the prompts, so not in the question: {listed(unsent)}."] if unsent else []
    return known_table(path, rows, notes=notes)


def _provider(result: dict[str, Any]) -> str:
    return str(result["provider"].get("label") or result["provider"]["id"])


def _variables(result: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in sorted((result.get("vars") or {}).items()) if k[:1] != "_"}


def _is_gold(name: str) -> bool:
    return known_field(name) == "reference" or not _GOLD.isdisjoint(words(name))


def _unsent(results: list[dict[str, Any]]) -> list[str]:
    """The variables that no system was shown, such as those for the test's assertions."""
    names: set[str] = set()
    sent: set[str] = set()
    for result in results:
        given = _variables(result)
        names |= given.keys()
        sent |= {n for n in given.keys() - sent if _was_sent(n, given[n], result.get("prompt"))}
    if not sent:  # The prompts do not tell.
        sent = {name for name in names if not _is_gold(name)}
    return sorted(names - sent)


def _was_sent(name: str, value: Any, prompt: dict[str, Any] | None) -> bool:
    template, raw = (_text((prompt or {}).get(key)) for key in ("label", "raw"))
    if any(name in re.findall(r"[\w-]+", tag) for tag in re.findall(r"\{[{%][^{}]*", template)):
        return True
    # A short right answer is often among the question's options.
    if _is_gold(name) and ("{{" in template or len(_text(value)) < _LONGER_THAN_AN_OPTION):
        return False
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return any(_was_sent(name, each, prompt) for each in inner)
    text = _text(value).strip()
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]  # as in a prompt of chat messages
    return text.startswith("file://") or (bool(text) and (text in raw or escaped in raw))


def _question(result: dict[str, Any], unsent: list[str]) -> str:
    """Not the prompt as sent, which differs between systems and would tell them apart."""
    given = {k: _text(v) for k, v in _variables(result).items() if k not in unsent}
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
