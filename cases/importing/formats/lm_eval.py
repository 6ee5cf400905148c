"""lm-evaluation-harness's samples. Only the results file beside them names the model."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.formats.rows import known_table, with_options
from cases.tables.headers import best_for
from cases.tables.readers.records import Record, json_document
from cases.tables.table import FileTable

NAME = "lm-evaluation-harness samples"
HOW = "A document is a case, and its target the reference. Scores are not read."
_FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)")
_TELLS_NOTHING = ("idx", "id", "answer", "solution", "target", "label")


def fits(first: dict[str, Any]) -> bool:
    return {"doc_id", "doc", "resps"} <= first.keys()


def is_summary(document: Any) -> bool:
    return isinstance(document, dict) and {"results", "configs", "n-shot"} <= document.keys()


def read(records: list[Record], path: Path) -> FileTable:
    named = _FILE_NAME.fullmatch(path.stem)
    task, began = (f"{named[1]}-", named[2]) if named else ("", path.stem)
    summary = path.with_name(f"results_{began}.json")
    model = json_document(summary)[0].get("model_name") if summary.is_file() else None
    notes = [] if model else ["Add the results file that was written with it, to name the model."]
    rows = (row for record in records for row in _rows(record, task, model, path))
    return known_table(path, rows, notes=notes)


def _rows(record: Record, task: str, model: str | None, path: Path) -> Iterator[Record]:
    sample = record.values
    texts = sample["resps"][0]
    if len(sample["resps"]) > 1 or not all(isinstance(text, str) for text in texts):
        raise Refusal(
            f"{path.name}, {record.place}: this task scored likelihoods, so there is no written "
            "answer to review. Run a task that generates text."
        )
    case = {
        "case_id": f"{task}{sample['doc_id']}",
        "question": _question(sample),
        "reference": sample.get("target"),
    }
    for run, text in enumerate(texts, 1):
        system = {"system": model} if model else {}
        yield Record(record.place, case | system | {"run": run, "answer": text})


def _question(sample: dict[str, Any]) -> Any:
    """The prompt as sent is the last resort: it has worked examples, and a model's own markers."""
    doc, arguments = sample["doc"], sample["arguments"]
    prompt = arguments["gen_args_0"]["arg_0"] if isinstance(arguments, dict) else arguments[0][0]
    names = best_for("question", doc) or ["problem"]
    if not isinstance(asked := doc.get(names[0]), str):
        return prompt
    options = doc.get("options") or doc.get("choices")
    if isinstance(options, dict) and "text" in options:
        options = options["text"]
    question = with_options(asked, options)
    # A passage or an option under some other key: only the prompt has the whole question.
    others = (text for name, text in doc.items() if name not in _TELLS_NOTHING)
    if any(
        isinstance(t, str) and len(t) > 20 and t not in question and t in prompt for t in others
    ):
        return prompt
    return question
