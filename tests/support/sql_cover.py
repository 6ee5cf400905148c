"""Finds the tests that send PostgreSQL little or nothing which the others do not.

    python -m tests.support.sql_cover

It runs the tests there, and rewrites the list that the usual run on PostgreSQL leaves out.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

from tests.support.tiers import LITTLE_NEW_SQL

_WORTH_SPARING = 0.05  # seconds
_NEW_A_SECOND = 3  # statements that a test must add, to be worth its time
_ALWAYS = re.compile("test_prepared|test_trail|test_erasure|test_everything_comes_back")
_VARYING = (  # values, and how many there are
    (r"%s|\$\d+|\b\d+\b|_django_curs_\w+", "?"),
    (r"\?(::\w+)?(, \?(::\w+)?)+", "?"),
    (r"(\([^()]*\))(, \([^()]*\))+", r"\1"),
    (r"(WHEN \([^()]*\) THEN \S+ )+", "WHEN "),
)


def shape_of(statement):
    for pattern, instead in _VARYING:
        statement = re.sub(pattern, instead, statement)
    return statement


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    sent, start = set(), time.process_time()

    def noting(send):
        return lambda cursor, sql, *more, **named: (
            sent.add(str(sql)),
            send(cursor, sql, *more, **named),
        )[1]

    with pytest.MonkeyPatch.context() as patch:
        for name in ("execute", "executemany"):
            patch.setattr(psycopg.Cursor, name, noting(getattr(psycopg.Cursor, name)))
        outcome = yield
    shapes = {shape_of(each) for each in sent if "SAVEPOINT" not in each}
    with Path(os.environ["SQL_COVER"]).open("a") as log:
        print(json.dumps([item.nodeid, time.process_time() - start, [*shapes]]), file=log)
    return outcome


def spared(runs):
    """The dearest first."""
    senders = Counter(shape for _, _, shapes in runs for shape in shapes)
    for test, seconds, shapes in sorted(runs, key=lambda run: -run[1]):
        new = sum(senders[each] < 2 for each in shapes)
        is_needed = _ALWAYS.search(test) or new > _NEW_A_SECOND * seconds
        if seconds > _WORTH_SPARING and not is_needed:
            senders.subtract(shapes)
            yield test


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [sys.executable, "-m", "tests.support.on_postgresql", "-p", __spec__.name]
        subprocess.run([*command, *sys.argv[1:]], env=os.environ | {"SQL_COVER": log}, check=True)
        runs = [json.loads(line) for line in log.read_text().splitlines()]
    LITTLE_NEW_SQL.write_text("".join(f"{test}\n" for test in sorted(spared(runs))))
