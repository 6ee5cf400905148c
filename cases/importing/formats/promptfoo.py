"""promptfoo's results. A system is one provider under one prompt; a case is a test's variables."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from cases.importing.formats.rows import known_table, subgroups
from cases.importing.structured.asides import Asides
from cases.importing.structured.replies import Outcome, outcome_of, unanswered
from cases.material.parts import NO_ANSWER
from cases.tables.headers import known_field
from cases.tables.problems import listed
from cases.tables.readers.records import Record
from cases.tables.table import FileTable
from cases.tables.vocabulary import words

NAME = "promptfoo results"
HOW = (
    "A test's variables are a case, and a provider under one prompt is a system. Grades are not"
    " read."
)
_LONGER_THAN_AN_OPTION = 100  # characters
_GOLD = {
    *("answer", "correct", "expected", "gold", "golden", "ideal", "reference", "solution"),
    *("target", "truth"),
}


def results_in(document: Any) -> list[Any] | None:
    outer = document.get("results") if isinstance(document, dict) else None
    results = outer.get("results") if isinstance(outer, dict) else None
    return results if isinstance(results, list) else None


def fits(first: dict[str, Any]) -> bool:
    return {"testIdx", "promptIdx", "provider"} <= first.keys()


def read(records: list[Record], path: Path) -> FileTable:
    numbered = sorted(records, key=lambda r: (r.values["testIdx"], r.values["promptIdx"]))
    asides = Asides()
    columns: dict[str, set[int]] = {}
    for _, result in numbered:
        columns.setdefault(_provider(result), set()).add(result["promptIdx"])
    runs: Counter[tuple[str, str]] = Counter()
    unsent = _unsent([result for _, result in numbered])
    gold = [name for name in unsent if known_field(name) == "reference"]
    gold += [name for name in unsent if {*words(name)} - {"output", "response"} <= _GOLD]
    rows = []
    for place, result in numbered:
        system, question = _provider(result), _question(result, unsent)
        if len(prompts := sorted(columns[system])) > 1:
            system += f" (prompt {prompts.index(result['promptIdx']) + 1})"
        runs[system, asked := str(question)] += 1  # A repeated test gets a new index.
        response, given = result.get("response") or {}, _variables(result)
        asides.outcomes[outcome := _outcome(result, response)] += 1
        output = {"failed": None, "blocked": NO_ANSWER}.get(outcome, response.get("output"))
        row = {"question": question, "system": system, "run": runs[system, asked]}
        row |= subgroups({name: given.get(name) for name in unsent if not _is_gold(name)})
        if gold:
            row["reference"] = _text(given.get(gold[0]))
        rows.append(Record(place, row | {"answer": _tagged(_text(output))}))
    notes = [f"Not in the prompts, so not in the question: {listed(unsent)}."] if unsent else []
    return known_table(path, rows, notes=[*notes, *asides.describe()])


def _outcome(result: dict[str, Any], response: dict[str, Any]) -> Outcome:
    """A result's own "error" may be only a failed assertion."""
    if error := response.get("error") or (not response.get("output") and result.get("error")):
        return unanswered(error).outcome
    return outcome_of(response.get("finishReason"))


def _provider(result: dict[str, Any]) -> str:
    return str(result["provider"].get("label") or result["provider"]["id"])


def _variables(result: dict[str, Any]) -> dict[str, Any]:
    given = result.get("vars") or (result.get("testCase") or {}).get("vars") or {}
    return {k: v for k, v in sorted(given.items()) if k[:1] != "_"}


def _is_gold(name: str) -> bool:
    return known_field(name) == "reference" or not _GOLD.isdisjoint(words(name))


def _unsent(results: list[dict[str, Any]]) -> list[str]:
    """The variables that no system was shown, such as those for the test's assertions."""
    names: set[str] = set()
    sent: set[str] = set()
    for result in results:
        given = _variables(result)
        names |= given.keys()
        template, raw = (_text((result.get("prompt") or {}).get(key)) for key in ("label", "raw"))
        for name in given.keys() - sent:
            others = [_text(value) for other, value in given.items() if other != name]
            if _was_sent(name, given[name], template, raw, others):
                sent.add(name)
    if not sent:  # The prompts do not tell.
        sent = {name for name in names if not _is_gold(name)}
    return sorted(names - sent)


def _was_sent(name: str, value: Any, template: str, raw: str, others: list[str]) -> bool:
    tags = re.findall(r"\{[{%][^{}]*", " ".join([template, *others]))
    if any(name in re.findall(r"[\w-]+", tag) for tag in tags):
        return True
    # A short right answer is often among the question's options, whatever it is called.
    is_short = len(text := _text(value).strip()) < _LONGER_THAN_AN_OPTION
    if (_is_gold(name) and is_short) or ("{{" in template and (is_short or _is_gold(name))):
        return False
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return any(_was_sent(name, each, template, raw, others) for each in inner)
    quoted = sum(other.count(text) for other in others if len(other) > len(text))
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]  # as in a prompt of chat messages
    is_shown = bool(text) and max(raw.count(text), raw.count(escaped)) > quoted
    return text.startswith("file://") or is_shown


def _question(result: dict[str, Any], unsent: list[str]) -> Any:
    """Not the prompt as sent, which differs between systems and would tell them apart."""
    given = {k: _text(v) for k, v in _variables(result).items() if k not in unsent}
    images = [given.pop(name) for name in list(given) if given[name].startswith("data:image/")]
    if len(given) > 1:
        text = "\n\n".join(f"{name}: {value}" for name, value in given.items())
    else:
        text = next(iter(given.values()), "") if given or images else str(result["prompt"]["raw"])
    blocks = [text, *({"image": image} for image in images)]
    return [{"role": "user", "content": blocks}] if images else text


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
