"""The real program, run as a user runs it."""

import csv
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conftest import ROOT

BIN = Path(sys.executable).parent
OWN_SETTINGS = ("DJANGO_", "ANNOTATE_", "DATABASE_URL", "REDIS_URL")


def environment(**settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(OWN_SETTINGS)}
    return inherited | settings


def annotate(*arguments, cwd, **settings):
    return subprocess.run(
        [BIN / "annotate", *map(str, arguments)],
        cwd=cwd,
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=120,
    )


def exported_ratings(cwd, study="study-1", **settings):
    done = annotate("export", study, "--format", "csv", "--out", "out.csv", cwd=cwd, **settings)
    assert done.returncode == 0, done.stderr
    return read_csv(cwd / "out.csv")


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def errors_in(log, logger=""):
    """The kinds of exception in a log's JSON lines, and whether Python printed any itself."""
    text = log.read_text()
    kinds = re.findall(rf'"logger": "{logger}.*?"error": {{"type": "[\w.]*?(\w+)"', text)
    return {*kinds, *re.findall("Traceback", text)}


@cache
def _migrated_database():
    with TemporaryDirectory() as folder:
        given = environment(ANNOTATE_DATA=folder)
        command = [sys.executable, ROOT / "manage.py", "migrate", "--skip-checks", "--verbosity=0"]
        subprocess.run(command, env=given, check=True)
        return Path(folder, "annotate.sqlite3").read_bytes()


def skip_migrating(folder):
    """Making the tables takes longer than most tests do."""
    if not folder.exists():
        folder.mkdir(mode=0o700)
        (folder / "annotate.sqlite3").write_bytes(_migrated_database())


@dataclass
class Server:
    process: subprocess.Popen
    output: list[str]

    def links(self, role):
        return [line.split()[-1] for line in self.output if line.startswith(role)]

    @property
    def site(self):
        return self.output[-1].split()[2]


@contextmanager
def serving(*arguments, cwd, program=BIN / "annotate", port=0, expected=(), **settings):
    """Start a serving command. It must stop cleanly, and log no error but the expected kinds."""
    log = cwd / "server.log"
    if program == BIN / "annotate" and "--data" not in arguments and "DATABASE_URL" not in settings:
        skip_migrating(Path(settings.get("ANNOTATE_DATA", cwd / "annotate-data")))
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [program, *map(str, arguments), "--port", str(port)],
            cwd=cwd,
            env=environment(**settings),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        watchdog = threading.Timer(600, process.kill)
        watchdog.start()
        try:
            output = []
            while not (output and output[-1].startswith("Serving")):
                output.append(process.stdout.readline())
                assert output[-1], log.read_text()
            yield Server(process, output)
            if process.poll() is None:
                process.terminate()
                assert process.wait(180) == 0  # It finishes a computation in hand first.
            assert errors_in(log) <= set(expected), log.read_text()
        finally:
            watchdog.cancel()
            process.kill()
