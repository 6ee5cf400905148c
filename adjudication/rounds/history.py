"""A system's page: its line of versions, with each round and each other study of them."""

from collections.abc import Iterable, Sequence

from adjudication.document.blocks import Blocks, Heading, note
from adjudication.document.numbers import day
from adjudication.document.tables import table, texts
from adjudication.document.text import Text, quote, small
from adjudication.evidence_map.findings import Finding
from adjudication.evidence_map.showing import (
    SIMULATION,
    Setting,
    on_lines,
    safety_of,
    standing_of,
    written,
)
from adjudication.evidence_map.versions import Result, Version, lines_of
from annotate.wording import counted


def history_page(results: Iterable[Result], slug: str, system: str, setting: Setting) -> Blocks:
    """Of this system of that study or, with none named, of each of its systems."""

    def is_asked(version: Version) -> bool:
        is_named = system in ("", version.system.name)
        return is_named and any(result.study.slug == slug for result in version.results)

    lines = [line for line in lines_of(results) if any(map(is_asked, line))]
    is_one = len(lines) == 1
    if not is_one:
        yield Heading(1, "Versions over time")
    for line in lines:
        name = next(filter(is_asked, line)).system.name
        yield Heading(1, f"{name}, over time") if is_one else Heading(2, name)
        yield from _line(name, line, setting)
    if lines:
        yield note(
            "A round’s lead is over its own baseline, as one panel rated both. Figures from "
            "different studies do not compare. Brackets hold 95% intervals."
        )


def _line(name: str, line: Sequence[Version], setting: Setting) -> Blocks:
    rows = [(version, result) for version in line for result in version.results]
    rows.sort(key=lambda row: row[1].study.locked_at, reverse=True)
    results = [result for _, result in rows]
    findings = [result.finding for result in results]

    def study(result: Result) -> Text:
        purpose, simulated = result.study.purpose, result.study.simulated
        return on_lines(
            setting.to_study(result), purpose and small(purpose), simulated and SIMULATION
        )

    yield table(
        f"Studies of {name}",
        texts("Version", (version.label for version, _ in rows)),
        texts("Date", (day(result.study.locked_at, setting.zone) for result in results)),
        texts("Finding", map(standing_of, findings)),
        texts("Result", map(_result, findings)),
        texts("Safety", (on_lines(*safety_of(each)) for each in findings)),
        texts("Study", map(study, results)),
        style="map history stacks",
    )


def _result(finding: Finding) -> Text:
    figure = (quote(finding.question), written(finding.figure)) if finding.figure else ()
    drift = small(written(finding.drift)) if finding.drift else ""
    return on_lines(*figure, small(counted(finding.cases, "case")), drift)
