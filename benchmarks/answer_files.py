"""Whether each reader of answers takes time and memory in step with its file.

    python -m benchmarks.answer_files [--megabytes 100] [FORMAT ...]

Each format is read at a tenth of the size and in full, each time in a new process. A size is
that of the content: a workbook or an .eval is smaller on the disk.
"""

import argparse
import json
import resource
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.importing import rows, write
from cases.importing.pipeline import reading_files
from cases.tables.archives import ZIP_ZSTANDARD, ZipFile

_ANSWER_BYTES = 1_400
_LOG = {"eval": {"task": "advice", "model": "Aster"}}


def _lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _document(path: Path, document: Any) -> None:
    path.write_text(json.dumps(document, ensure_ascii=False), "utf-8")


def _samples(answers: int) -> Iterable[dict[str, Any]]:
    for number, (_, question, _, _, text) in enumerate(rows(answers)):
        reply = {"role": "assistant", "source": "generate", "content": text}
        yield {"id": number, "epoch": 1, "input": question, "messages": [reply]}


def _json(folder: Path, answers: int) -> None:
    names = ("case_id", "question", "specialty", "system", "answer")
    _document(folder / "a.json", [dict(zip(names, row, strict=True)) for row in rows(answers)])


def _eval(folder: Path, answers: int) -> None:
    """An archive may hold only so many files, so each sample has events, as real ones do."""
    with ZipFile(folder / "a.eval", "w", ZIP_ZSTANDARD) as log:
        log.writestr("header.json", json.dumps(_LOG))
        for sample in _samples(answers // 2):
            content = json.dumps(sample | {"events": sample["messages"]})
            log.writestr(f"samples/{sample['id']}_epoch_1.json", content)


def _promptfoo(folder: Path, answers: int) -> None:
    results = [
        {"testIdx": int(case), "promptIdx": 0, "provider": {"id": system}}
        | {"vars": {"question": question}, "prompt": {"raw": question, "label": "{{question}}"}}
        | {"response": {"output": text}}
        for case, question, _, system, text in rows(answers)
    ]
    _document(folder / "a.json", {"results": {"results": results}})


def _sharegpt(folder: Path, answers: int) -> None:
    records = (
        {"id": case, "model": system}
        | {"conversations": [{"from": "human", "value": question}, {"from": "gpt", "value": text}]}
        for case, question, _, system, text in rows(answers)
    )
    _lines(folder / "a.jsonl", records)


def _batch(folder: Path, answers: int) -> None:
    requests, results = [], []
    for sample in _samples(answers):
        label, message = {"custom_id": f"c{sample['id']}"}, sample["messages"][0]
        asked = [{"role": "user", "content": sample["input"]}]
        requests.append(label | {"params": {"messages": asked}})
        results.append(label | {"result": {"message": message | {"model": "Aster"}}})
    _lines(folder / "requests.jsonl", requests)
    _lines(folder / "results.jsonl", results)


_WRITERS: dict[str, Callable[[Path, int], None]] = {
    "csv": lambda folder, answers: write(folder / "a.csv", answers),
    "jsonl": lambda folder, answers: write(folder / "a.jsonl", answers),
    "xlsx": lambda folder, answers: write(folder / "a.xlsx", answers),
    "json": _json,
    "inspect": lambda folder, n: _document(folder / "a.json", _LOG | {"samples": [*_samples(n)]}),
    "eval": _eval,
    "promptfoo": _promptfoo,
    "sharegpt": _sharegpt,
    "batch": _batch,
}


def _used() -> tuple[float, float]:
    """CPU seconds and peak megabytes, with those of the process that reads a workbook."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return sum(u.ru_utime + u.ru_stime for u in usages), sum(u.ru_maxrss for u in usages) / unit


def _read(folder: Path) -> None:
    before = _used()
    with reading_files(sorted(folder.iterdir())) as reading:
        assert reading.result().answers
    print(json.dumps([after - earlier for earlier, after in zip(before, _used(), strict=True)]))


def _measured(name: str, megabytes: float) -> list[float]:
    """This process writes nothing either, since a child inherits its peak of memory."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", __spec__.name, "--megabytes", str(megabytes)]
        subprocess.run([*command, "--write", folder, name], check=True)
        figures: list[float] = json.loads(subprocess.check_output([*command, "--read", folder]))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(_WRITERS))
    parser.add_argument("--megabytes", type=float, default=100)
    for step in ("--write", "--read"):
        parser.add_argument(step, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        _WRITERS[options.formats[0]](options.write, int(options.megabytes * 2**20 / _ANSWER_BYTES))
    elif options.read:
        _read(options.read)
    else:
        for name in options.formats:
            small, (cpu, peak) = (_measured(name, options.megabytes / by) for by in (10, 1))
            ratios = f"{cpu / small[0]:.1f} and {peak / small[1]:.1f} times a tenth's"
            print(f"{name:<10}{cpu:6.1f} s CPU {peak:6.0f} MB: {ratios}", flush=True)


if __name__ == "__main__":
    main()
