"""Whether reading ratings takes time and memory in step with the file: 10 MB against 100 MB.

Run as `python -m benchmarks.ratings_files`. Each file is read in a process of its own, up to the
point where figures would be computed or reviews matched to a study's answers.
"""

import csv
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

from adjudication.external.files.votes import Layout, read_votes
from adjudication.external.imported.entries import Entries
from cases.importing.ratings import RatingColumns, read_ratings
from reviews.protocol.document import load_protocol

MEGABYTES = (10, 100)
MOST_GROWTH = 15  # for ten times the file
COMMANDS = ("agreement", "rank", "import-ratings")
SHAPES = ("long", "compound")
_RATERS, _QUESTIONS = ("Rater 1", "Rater 2", "Rater 3"), ("accuracy", "completeness")
_COMMENT = "The dose is right, but it does not say when to see a doctor. " * 2


def rows(command: str, shape: str) -> Iterator[list[object]]:
    """A rating in each row, or a column for each rater and question. Each rating has a comment."""
    chance, cells = random.Random(1), [*product(_RATERS, _QUESTIONS)]
    votes = command == "rank"
    ids, values = (["case", "system_a", "system_b"], "ab") if votes else (["case", "system"], "123")
    if shape == "long":
        yield [*ids, "rater", "criterion", "winner" if votes else "value", "notes"]
    else:
        yield [*ids, *(f"{rater} - {question}" for rater, question in cells), "notes"]
    for case in count():
        about = [case, *chance.sample(("Aster", "Birch", "Cedar"), len(ids) - 1)]
        if shape == "long":
            yield from ([*about, *cell, chance.choice(values), _COMMENT] for cell in cells)
        else:
            yield [*about, *chance.choices(values, k=len(cells)), _COMMENT * len(cells)]


def write(path: Path, command: str, shape: str, megabytes: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer, written = csv.writer(file), 0
        for row in rows(command, shape):
            if (written := written + writer.writerow(row)) > megabytes * 2**20:
                return


def read(command: str, path: Path) -> int:
    """How many ratings there are."""
    if command == "agreement":
        return read_ratings(path, RatingColumns()).reading.counts["rating"]
    if command == "rank":
        return read_votes(path, Layout()).reading.counts["vote"]
    entries = Entries(path, RatingColumns(), load_protocol("rubric").protocol.form)
    return len([*entries.read(lambda *fault: sys.exit(str(fault)))])


def measure(command: str, path: Path) -> None:
    def peak() -> float:
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    began, before = time.process_time(), peak()
    print(read(command, path), time.process_time() - began, peak() - before)


def main(folder: Path) -> bool:
    in_step = True
    for command, shape in product(COMMANDS, SHAPES):
        found = []
        for megabytes in MEGABYTES:
            write(path := folder / "ratings.csv", command, shape, megabytes)
            child = [sys.executable, "-m", "benchmarks.ratings_files", command, str(path)]
            found.append([*map(float, subprocess.check_output(child).split())])
        (_, *small), (ratings, seconds, memory) = found
        growth = seconds / small[0], memory / small[1]
        print(
            f"{command}, {shape}: {ratings:,.0f} ratings in {seconds:.1f} s of CPU "
            f"(×{growth[0]:.1f}) and {memory:,.0f} MB (×{growth[1]:.1f})",
            flush=True,
        )
        in_step &= max(growth) <= MOST_GROWTH
    return in_step


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1], Path(sys.argv[2]))
    else:
        with TemporaryDirectory() as scratch:
            sys.exit(0 if main(Path(scratch)) else "A reader grew faster than its file.")
