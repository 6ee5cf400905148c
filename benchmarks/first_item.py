"""From `annotate start` to a reviewer's first item, at 200 pairs and at 10,000, in turns.

    python -m benchmarks.first_item ANSWERS [--pairs 10000] [--systems 2] [--runs 3]

Each case is made of two of the file's, drawn by lot: both questions, and half of each answer.
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from math import comb
from pathlib import Path
from random import Random
from urllib.parse import urljoin

import requests

from benchmarks.starting import PROGRAM
from cases.importing.pipeline import read_answers
from cases.material.answer_file import AnswerFile

_SMALL = 200
_FIELDS = re.compile(r'name="(csrfmiddlewaretoken|accepted)"[^>]*? value="([^"]*)"')


def write_pairs(source: AnswerFile, systems: int, pairs: int, path: Path) -> None:
    names, chance = source.systems[:systems], Random(pairs)
    halves: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for answer in source.answers:
        cut = max(answer.text.find("\n\n", len(answer.text) // 2), 0) or len(answer.text)
        halves[answer.case][answer.system] = answer.text[:cut], answer.text[cut:]
    whole = [case for case in source.cases if halves[case.label].keys() >= set(names)]
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["case_id", "question", "system", "answer"])
        for number in range(pairs // comb(systems, 2)):
            one, other = chance.sample(whole, 2)
            for name in names:
                text = halves[one.label][name][0] + halves[other.label][name][1]
                rows.writerow([f"case-{number}", f"{one.question} {other.question}", name, text])


def _submit(browser: requests.Session, page: requests.Response) -> requests.Response:
    return browser.post(page.url, dict(_FIELDS.findall(page.text)))


def first_item_seconds(answers: Path) -> float:
    with tempfile.TemporaryDirectory() as folder, requests.Session() as browser:
        browser.trust_env, began = False, time.perf_counter()
        command = [str(PROGRAM), "start", str(answers), "--data", folder, "--port", "0"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=quiet, text=True) as server:
            try:
                assert server.stdout
                link = next(line for line in server.stdout if line.startswith("reviewer")).split()[
                    -1
                ]
                home = _submit(browser, browser.get(link))
                page = _submit(browser, browser.get(urljoin(home.url, "/studies/study-1/next/")))
                assert "/review/" in page.url, page.url
                return time.perf_counter() - began
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    for name, default in ("--pairs", 10_000), ("--systems", 2), ("--runs", 3):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    with tempfile.TemporaryDirectory() as folder:
        files = {pairs: Path(folder, f"{pairs}.csv") for pairs in (_SMALL, options.pairs)}
        for pairs, path in files.items():
            write_pairs(read_answers(options.file), options.systems, pairs, path)
        runs = [[*map(first_item_seconds, files.values())] for _ in range(options.runs)]
    for small, large in runs:
        print(f"{_SMALL} pairs: {small:.1f} s; {options.pairs:,} pairs: {large:.1f} s")
    print(f"Median ratio: {statistics.median(large / small for small, large in runs):.2f}")


if __name__ == "__main__":
    main()
