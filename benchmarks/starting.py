"""How long commands and a restart take, and the idle server's memory. For Linux.

    python -m benchmarks.starting [--runs 7]

A restart is from starting `annotate serve` on the demo's data to having received the sign-in page.
The floor for commands is importing Django's ORM and management. They take turns with it.
"""

import argparse
import os
import re
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from benchmarks.installation import throwaway_installation
from benchmarks.studies import insert_reviews, planned_study

PROGRAM = Path(sys.executable).with_name("annotate")
_QUIET_SECONDS, _IDLE_SHARE = 2, 0.05  # Idle is after the work that the sweeps found.


def cpu_of(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_commands(runs: range) -> None:
    with throwaway_installation(), tempfile.TemporaryDirectory() as folder:
        from reviews.models import Assignment, Item

        small, rated, large = "s10", "s9", "s834"  # The first is under way, and the others rated.
        for cases, reviews in (10, 60), (9, 108), (834, 10_008):
            study = planned_study(cases, "pairwise", 12, {})
            own = Assignment.objects.filter(reviewer__study=study).values("pk")[:reviews]
            insert_reviews(study, Assignment.objects.filter(pk__in=own), Item.objects.none())
        as_csv = "--format", "csv", "--out", Path(folder, "ratings.csv")
        commands: dict[str, tuple[str | Path, ...]] = {
            "floor": (sys.executable, "-c", "import django.db.models, django.core.management"),
            "--help": (PROGRAM, "--help"),
            "status": (PROGRAM, "status"),
            "status STUDY": (PROGRAM, "status", small),
            "status STUDY --json": (PROGRAM, "status", small, "--json"),
            "status, guesses to draw": (PROGRAM, "status", rated),
            "a small CSV": (PROGRAM, "export", small, *as_csv),
            "a CSV of 10,008 reviews": (PROGRAM, "export", large, *as_csv),
        }
        rounds = [[cpu_of(*command) for command in commands.values()] for _ in runs]
    for place, name in enumerate(commands):
        seconds = statistics.median(each[place] for each in rounds)
        ratio = statistics.median(each[place] / each[0] for each in rounds)
        print(f"{name + ':':28}{seconds:.2f} s of CPU, {ratio:.1f} times the floor")


def serve(command: str, folder: str) -> tuple[float, float, float]:
    """Seconds to the first page, the seconds of CPU among them, and then megabytes when idle."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start, browser = time.perf_counter(), build_opener(ProxyHandler({}))
    arguments = [str(PROGRAM), command, "--data", folder, "--port", str(port)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                try:
                    browser.open(f"http://127.0.0.1:{port}/sign-in/", timeout=120).read()
                    break
                except URLError as error:
                    if server.poll() is not None or not isinstance(error.reason, ConnectionError):
                        raise
                    time.sleep(0.01)
            seconds, process = time.perf_counter() - start, Path(f"/proc/{server.pid}")
            cpu, used = _cpu_seconds(process), -1.0
            while (now := _cpu_seconds(process)) - used > _IDLE_SHARE * _QUIET_SECONDS:
                used = now
                time.sleep(_QUIET_SECONDS)
            memory = re.findall(r"VmRSS:\s+(\d+)", (process / "status").read_text())[0]
        finally:
            server.terminate()
    return seconds, cpu, int(memory) / 1024


def _cpu_seconds(process: Path) -> float:
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    runs = range(parser.parse_args().runs)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    with tempfile.TemporaryDirectory() as folder:
        print(f"demo:    {serve('demo', folder)[2]:.0f} MB when idle, after making its studies")
        restarts = [serve("serve", folder) for _ in runs]
    seconds, cpu, megabytes = map(statistics.median, zip(*restarts, strict=True))
    print(f"restart: {seconds:.2f} s ({cpu:.2f} s of CPU)\nidle:    {megabytes:.0f} MB")
    time_commands(runs)


if __name__ == "__main__":
    main()
