"""Installations with a study in mid-course, served by the real program."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.cycle.clients import Reviewer

_BIN = Path(sys.executable).parent
_SERVE = ("annotate", "serve")


class Installation:
    """On SQLite in this folder, unless there is a DATABASE_URL and it is not `embedded`."""

    def __init__(self, folder: Path, *, embedded: bool = False) -> None:
        self.folder = folder
        folder.mkdir(exist_ok=True)
        ours = {"ANNOTATE_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "annotate.settings"}
        self._environment = os.environ | ours
        for name in ("DATABASE_URL", "REDIS_URL") * embedded:
            self._environment.pop(name, None)

    def prepare(self, reviewers: int, open_items: int, settled_items: int, *options: str) -> None:
        sizes = map(str, (reviewers, open_items, settled_items))
        print(self.run("python", "-m", "benchmarks.cycle.study", *sizes, *options), end="")

    def run(self, program: str, *arguments: str) -> str:
        command = [_BIN / program, *arguments]
        return subprocess.check_output(command, env=self._environment, text=True)

    @contextmanager
    def running(self, program: str, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
        with (
            (self.folder / "log").open("a") as log,
            subprocess.Popen(
                [_BIN / program, *arguments],
                env=self._environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def serving(self, *options: str, program: Sequence[str] = _SERVE) -> Iterator[list[Reviewer]]:
        """Each reviewer has signed in by a link, and has an item open."""
        with self.running(*program, "--port", "0", *options) as server:
            port, slug = _port_of(server), self.slug()
            panel = []
            links = re.findall(r"reviewer .*(/sign-in/\S+)", self.run("annotate", "links", slug))
            for number, link in enumerate(links):
                panel.append(reviewer := Reviewer(port, number))
                reviewer.go(link)
                reviewer.go(link, action="")
                reviewer.go(f"/studies/{slug}/next/")
            yield panel

    @contextmanager
    def serving_the_floor(self, reviewers: int) -> Iterator[list[Reviewer]]:
        with self.running("python", "-m", "benchmarks.cycle.floor") as server:
            port = _port_of(server)
            panel = [Reviewer(port, number) for number in range(reviewers)]
            for number, reviewer in enumerate(panel):
                reviewer.go(f"/enter/{number}/")
            yield panel

    def slug(self) -> str:
        return str(re.findall(r"\bs\d+", self.run("annotate", "status"))[0])


def _port_of(server: "subprocess.Popen[str]") -> int:
    for line in server.stdout or ():
        if found := re.match(r"Serving at \S+:(\d+)", line):
            return int(found[1])
    raise RuntimeError("The server did not start.")
