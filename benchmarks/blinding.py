"""What leaks through blinding, and what blinding costs.

    python -m benchmarks.blinding FILE.jsonl [FILE.jsonl ...]

Each line of a file has `case_id`, `question`, `system` and `answer`. Costs are measured on its own
answers, repeated under new case ids if there are too few.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from cases.leak_audit.auditing import audit
from cases.leak_audit.values import Accuracy, Sample
from cases.normalise.pipeline import normalise
from cases.normalise.values import DEFAULT_STYLE, Options, Own, Style

STYLES: tuple[Style, ...] = ("plain", "uniform")
AWKWARD: dict[str, Callable[[int], str]] = {
    "one paragraph": lambda size: _fill("Take **5 mg** twice a day — not more [1]. ", size),
    "one list": lambda size: _fill("* **Dose**: 5–10 mg\n", size),
    "one table": lambda size: "a | b\n--|--\n" + _fill("aspirin | 75 mg\n", size),
    "many removals": lambda size: _fill("As an AI, I advise rest. 😊 ", size),
    "lists 60 deep": lambda size: _fill("".join(f"{'  ' * n}- a\n" for n in range(60)), size),
    "quotations 60 deep": lambda size: _fill("> " * 60 + "a\n\n", size),
    "nested without end": lambda size: _fill("> ", size) + "a",
    "unclosed brackets": lambda size: _fill("[*_`a$<(", size),
}


@dataclass(frozen=True, kw_only=True)
class Row(Sample):
    question: str


def _fill(unit: str, size: int) -> str:
    return unit * (size // len(unit))


def read(path: Path, group: str) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [
        Row(
            _group_of(str(row["case_id"]), group),
            row["system"],
            row["answer"],
            "",
            question=row["question"],
        )
        for row in rows
    ]


def _group_of(case_id: str, pattern: str) -> str:
    found = re.match(pattern, case_id)
    return found[0] if found else case_id


def blind(samples: Sequence[Row], style: Style) -> tuple[list[Row], list[tuple[str, ...]]]:
    """The answers that are released, and the reasons for each one that is held."""
    options = Options(style, tuple(sorted({sample.system for sample in samples})))
    released, held = [], []
    for sample in samples:
        result = normalise(
            sample.original, replace(options, own=Own((sample.system,))), sample.question
        )
        if result.holds:
            held.append(result.holds)
        else:
            released.append(replace(sample, blinded=result.parts[-1].markdown))
    return released, held


def print_leaks(path: Path, samples: Sequence[Row]) -> None:
    print(f"\n{path}: {len(samples)} answers")
    for style in STYLES:
        released, held = blind(samples, style)
        by_guard = sum(any("changed its meaning" in reason for reason in why) for why in held)
        result = audit(released)
        print(
            f"  {style}: {len(held)} held ({len(held) / len(samples):.1%}), {by_guard} by the guard"
        )
        if result.reason:
            print(f"    {result.reason}")
            continue
        print(f"    chance  {result.chance:.3f} ({result.cases} cases)")
        for cue in result.cues:
            print(f"    {cue.name:<7} {_shown(cue.before)} -> {_shown(cue.after)}")
        print(f"    layout adds {result.layout_beyond_length:+.3f} to length", flush=True)


def _shown(estimate: Accuracy) -> str:
    assert estimate.ci
    return f"{estimate.value:.3f} [{estimate.ci[0]:.3f}, {estimate.ci[1]:.3f}]"


def measure_cost(samples: Sequence[Row], count: int) -> str:
    """Runs in a new process, so that the peak memory is this run's own."""
    chosen = [
        replace(sample, case=f"{index // len(samples)}/{sample.case}")
        for index, sample in enumerate(islice(cycle(samples), count))
    ]
    start, cpu_start = time.perf_counter(), time.process_time()
    released, _ = blind(chosen, DEFAULT_STYLE)
    blinded = time.perf_counter()
    audit(released)
    end, cpu = time.perf_counter(), time.process_time() - cpu_start
    return (
        f"  {count:>6} answers of {sum(len(s.original) for s in chosen) // count} characters: "
        f"normalise {blinded - start:.1f} s, audit {end - blinded:.1f} s, "
        f"in all {end - start:.1f} s ({cpu:.1f} s of processor), peak {_peak_memory()}"
    )


def _peak_memory() -> str:
    if sys.platform == "win32":
        return "not measured"
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB"


def measure_awkward(name: str) -> str:
    seconds = []
    normalise("Compile the patterns first.", Options())
    for size in (20_000, 200_000):
        text = AWKWARD[name](size)
        start = time.process_time()
        result = normalise(text, Options())
        seconds.append(time.process_time() - start)
    return (
        f"  {name:<20} {seconds[0]:.3f} s, {seconds[1]:.3f} s "
        f"({seconds[1] / seconds[0]:.0f} times), peak {_peak_memory()}"
        f"{', held' * bool(result.holds)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the leak table and the cost of blinding.")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--only", choices=["leaks", "cost"])
    parser.add_argument(
        "--group",
        default=r"CD\d+",
        help="case ids whose starts match this pattern alike are kept in one fold "
        "(default: a Cochrane review's number)",
    )
    arguments = parser.parse_args()
    files = {path: read(path, arguments.group) for path in arguments.files}
    # Costs come first: a new process inherits its parent's peak memory.
    if arguments.only != "leaks":
        largest = max(files.values(), key=len)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            print("\nCost, in one process, on the file with most answers")
            for count in (1_000, 10_000):
                print(pool.submit(measure_cost, largest, count).result(), flush=True)
            print("\nOne answer of 20,000 and of 200,000 characters, processor time")
            for line in pool.map(measure_awkward, AWKWARD):
                print(line, flush=True)
    if arguments.only != "cost":
        for path, samples in files.items():
            print_leaks(path, samples)


if __name__ == "__main__":
    main()
