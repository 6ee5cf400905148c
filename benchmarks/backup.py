"""Time and peak memory of `annotate backup` and `annotate restore`.

    python -m benchmarks.backup [--cases 8334] [--postgresql URL]

8,334 cases are 100,008 reviews. With the URL of an empty database, it goes there and back too.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.installation import throwaway_installation
from benchmarks.report import _afresh, prepare
from benchmarks.starting import PROGRAM


def measure(what: str, *arguments: object, **settings: str) -> None:
    start, quiet = (
        os.times().elapsed,
        [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)],
    )
    command = [str(PROGRAM), *map(str, arguments)]
    process = os.posix_spawn(PROGRAM, command, os.environ | settings, file_actions=quiet)
    _, status, used = os.wait4(process, 0)
    if status:
        raise SystemExit(f"{what} failed.")
    print(
        f"  {what:26}{os.times().elapsed - start:5.1f} s, "
        f"{used.ru_utime + used.ru_stime:5.1f} s of its own CPU, peak {used.ru_maxrss // 1024} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=8334)
    parser.add_argument("--postgresql", metavar="URL")
    options = parser.parse_args()
    with throwaway_installation(), tempfile.TemporaryDirectory() as folder:
        _afresh(prepare, options.cases, "pairwise")
        file = Path(folder, "backup.zip")
        measure("backup of SQLite", "backup", file)
        print(f"  The file has {file.stat().st_size / 2**20:.1f} MB.")
        measure("restore into SQLite", "restore", file, "--data", Path(folder, "data"))
        if url := options.postgresql:
            measure("restore into PostgreSQL", "restore", file, DATABASE_URL=url)
            measure("backup of PostgreSQL", "backup", file, DATABASE_URL=url)


if __name__ == "__main__":
    main()
