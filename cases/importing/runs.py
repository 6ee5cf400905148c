"""Several runs of a system on one case.

Each later run is a variant of the case, in its group. An item never joins two cases, so no system
meets itself, and a group is resampled whole, so runs never count as independent.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from annotate.grouping import grouped
from cases.material.answer_file import CaseRow

Key = tuple[str, str, str]  # case, system, and the run as the file has it
_COUNTED = re.compile(r"[1-9]\d?")
_VARIANT = re.compile(r".* \(run \d+\)", re.DOTALL)


def number_runs(keys: Collection[Key]) -> dict[Key, int]:
    """Runs 1, 2, 3 keep their numbers. Seeds, dates and ids are counted in their order."""
    if not any(run for _, _, run in keys):
        return dict.fromkeys(keys, 1)
    if _are_counted(keys):
        return {key: int(key[2] or 1) for key in keys}
    runs = grouped(((case, system), run) for case, system, run in keys)
    return {
        (case, system, run): number
        for (case, system), given in runs.items()
        for number, run in enumerate(sorted(given, key=lambda run: (len(run), run)), 1)
    }


def _are_counted(keys: Collection[Key]) -> bool:
    """Not where each system has a number of its own: its answers would meet no other's."""
    first: dict[str, int] = {}
    for case, system, run in keys:
        if not _COUNTED.fullmatch(run or "1") or (not run and (case, system, "1") in keys):
            return False
        first[system] = min(first.get(system, 100), int(run or 1))
    return len(set(first.values())) == 1


def label_for(case: str, run: int) -> str:
    return case if run == 1 else f"{case} (run {run})"


def first_run_of(label: str) -> str:
    return label.rpartition(" (run ")[0] if is_variant(label) else label


def is_variant(label: str) -> bool:
    return bool(_VARIANT.fullmatch(label))


def variant(case: CaseRow, run: int) -> CaseRow:
    if run == 1:
        return case
    return replace(case, label=label_for(case.label, run), variant_of=case.label)
