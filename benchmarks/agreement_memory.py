"""Peak memory and time of `annotate agreement` on many raters, and on many values.

Run as `python -m benchmarks.agreement_memory`.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

MOST_MEGABYTES = 600
# Items, raters, possible values, and the level.
FILES = (
    (20, 1000, 5, "ordinal"),
    (20, 4000, 5, "ordinal"),
    (20, 1000, 5000, "nominal"),
    (20, 1000, 5000, "ordinal"),
    (20, 1000, 1_000_000, "interval"),
    (20, 1000, 3000, "ratio"),
    (10_000, 2, 5000, "nominal"),
    (10_000, 2, 5000, "ordinal"),
    (10_000, 2, 1_000_000, "interval"),
)


def measure(folder: Path, items: int, raters: int, values: int, level: str) -> bool:
    chance = np.random.default_rng(1)
    own, shared = chance.integers(values, size=(items, raters)), chance.integers(values, size=items)
    given = np.where(chance.random(own.shape) < 0.3, shared[:, None], own) + 1
    rows = (f"{item},r{rater},{value}\n" for (item, rater), value in np.ndenumerate(given))
    (folder / "ratings.csv").write_text("item,rater,value\n" + "".join(rows))
    command = [sys.executable, "manage.py", "agreement", str(folder / "ratings.csv")]
    options = ["--level", level, "--json", "--out", str(folder / "report.html")]
    child = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    peak = used.ru_maxrss / 1024
    print(
        f"{items:,} items, {raters:,} raters, {len(np.unique(given)):,} {level} values: "
        f"{peak:,.0f} MB, {used.ru_utime + used.ru_stime:.1f} s of CPU"
    )
    return status == 0 and peak < MOST_MEGABYTES


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        met = [measure(Path(folder), *file) for file in FILES]
    sys.exit(0 if all(met) else "A target was missed.")
