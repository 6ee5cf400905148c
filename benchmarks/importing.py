"""How long an import takes: read, validated and stored in SQLite, normalisation aside.

    python -m benchmarks.importing --answers 10000 [--format jsonl|csv|xlsx] [--upload]

With --upload the file goes the way of the pages: kept in the database, previewed, then stored.
A second connection writes all the while, as a reviewer would, and its longest wait is reported.
"""

import argparse
import csv
import json
import random
import resource
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Thread

import xlsxwriter

from benchmarks.installation import throwaway_installation

_SYSTEMS = ("Aster", "Birch", "Cedar", "Dahlia", "Elm")
_HEADER = ("case_id", "question", "specialty", "system", "answer")
_WORDS = "the dose of 2.5 mg may help; don’t stop it, and see a doctor if pain or fever lasts"
_WORDS_AN_ANSWER = 300  # about 1,200 characters


def rows(answers: int) -> Iterator[tuple[str, ...]]:
    chance, words = random.Random(1), _WORDS.split()
    for number in range(answers):
        case, system = divmod(number, len(_SYSTEMS))
        text = " ".join(chance.choices(words, k=_WORDS_AN_ANSWER))
        # One emoji makes Python keep a whole text at four bytes a character.
        text += " 🙂" * (number % 50 == 0)
        question = f"Patient {case} asks: is this treatment safe for me, and what should I expect?"
        yield str(case), question, f"Specialty {case % 7}", _SYSTEMS[system], text


def write(path: Path, answers: int) -> None:
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, _HEADER)
            for number, row in enumerate(rows(answers), 1):
                sheet.write_row(number, 0, row)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(_HEADER)
            csv.writer(file).writerows(rows(answers))
        else:
            records = (dict(zip(_HEADER, row, strict=True)) for row in rows(answers))
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{step:<28}{wall:6.1f} s wall {cpu:6.1f} s CPU")


@contextmanager
def a_reviewer_writing(database: Path) -> Iterator[None]:
    done, waits = Event(), [0.0]

    def keep_writing() -> None:
        connection = sqlite3.connect(database, timeout=60, isolation_level=None)
        while not done.wait(0.1):
            began = time.perf_counter()
            connection.execute("BEGIN IMMEDIATE")
            waits.append(time.perf_counter() - began)
            connection.execute("COMMIT")

    (thread := Thread(target=keep_writing)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    print(f"{'Longest wait for the lock':<28}{max(waits):6.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=10_000)
    parser.add_argument("--format", choices=("jsonl", "csv", "xlsx"), default="csv")
    parser.add_argument("--upload", action="store_true")
    options = parser.parse_args()
    with throwaway_installation():
        from django.conf import settings

        from cases.importing.pipeline import read_answers
        from cases.models import Answer
        from reviews.protocol.document import load_protocol
        from reviews.setup.additions import add_answers
        from reviews.setup.drafting import new_study
        from reviews.uploads.steps import commit_upload, receive_files
        from reviews.uploads.work import work_on

        path = settings.DATA_FOLDER / f"answers.{options.format}"
        write(path, options.answers)
        print(f"{options.answers:,} answers, {path.stat().st_size / 2**20:.0f} MB of {path.suffix}")
        study = new_study(None, load_protocol("pairwise").protocol).study
        with a_reviewer_writing(settings.DATABASE_FILE), timed("In all"):
            if options.upload:
                with timed("Received and previewed"), path.open("rb") as stream:
                    chunks = iter(partial(stream.read, 65_536), b"")
                    upload = receive_files(study, None, [(path.name, chunks)])
                    work_on(upload.pk)
                with timed("Read again and stored"):
                    work_on(commit_upload(upload, None).pk)
            else:
                with timed("Read and validated"):
                    file = read_answers(path)
                with timed("Stored"):
                    add_answers(study, None, file)
        assert Answer.objects.filter(case__study=study).count() == options.answers
    unit = 2**20 if sys.platform == "darwin" else 2**10
    print(f"{'Peak memory':<28}{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit:6.0f} MB")


if __name__ == "__main__":
    main()
