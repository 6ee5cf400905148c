from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from annotate.grouping import grouped
from cases.tables import limits
from cases.tables.headers import Role
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable

MEANINGS: dict[Role, str] = {
    "case": "case id",
    "question": "question",
    "system": "system",
    "answer": "answer",
    "run": "run",
    "variant": "case variant",
    "masking": "masking level",
    "group": "group",
    "images": "images",
    "facts": "facts",
    "guideline": "guideline",
    "criteria": "criteria",
    "case_authors": "case authors",
    "author": "answer author",
}


def how_read(table: FileTable, row_is: str, used: Mapping[str, str]) -> list[str]:
    """For a table whose columns have one use each. `used` has the headers, by their meaning."""
    taken = ", ".join(f"{what} {quoted(header)}" for what, header in used.items())
    ignored = [header for header in table.headers if header not in used.values()]
    notes = [*table.notes, f"Each row is {row_is}. Columns used: {taken}."]
    return [*notes, f"Columns ignored: {listed(ignored)}."] if ignored else notes


@dataclass(frozen=True)
class Layout:
    roles: dict[Role, str]  # A long table has "answer" among them.
    systems: dict[str, str]  # A wide table's system names, by header.
    fields: dict[str, str]  # Names by header. Kept if constant within each case.
    ignored: tuple[str, ...]
    shown: tuple[str, ...] = ()  # of the fields
    system: str = ""  # of a long table that has no column for it
    measures: dict[str, str] = field(default_factory=dict)  # a long table's, by header
    patient: str = ""  # the header of the patient's id, which as a rule is the group's too
    chart: dict[str, str] = field(default_factory=dict)  # the part that each holds, by header

    @property
    def has_answers(self) -> bool:
        return bool(self.systems) or "answer" in self.roles

    def describe(self) -> list[str]:
        taken = [
            f"{what} {quoted(self.roles[r])}" for r, what in MEANINGS.items() if r in self.roles
        ]
        notes = [f"Columns used: {', '.join(taken)}."]
        if self.systems:
            names = listed(list(self.systems), limits.SYSTEMS)
            notes.append(f"Columns taken for systems: {names}.")
        if self.measures:
            notes.append(f"Sealed with each answer, for the report: {listed(list(self.measures))}.")
        if self.system:
            notes.append(f"All its answers are taken to be by one system, {quoted(self.system)}.")
        if not self.has_answers:
            notes.append("It is read as questions without answers.")
        if self.chart:
            parts = grouped((part, header) for header, part in self.chart.items())
            held = "; ".join(f"{part} in {listed(headers)}" for part, headers in parts.items())
            notes.append(f"Held back, for whoever works a case up to find out: {held}.")
        if self.shown:
            notes.append(f"Reviewers will see {listed(self.shown)}.")
        if "case" not in self.roles:
            what = "question and chart" if self.chart else "question"
            notes.append(f"There is no case id column, so each distinct {what} is one case.")
        return notes


@dataclass(frozen=True)
class Mapped:
    table: FileTable
    layout: Layout
    image_folders: tuple[Path, ...]
    scratch: Path  # for the images that its cells hold
