"""The map in words: as a page, and as lines for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from urllib.parse import urlencode

from adjudication.document.blocks import Blocks, Heading, note, paragraph
from adjudication.document.numbers import day, limit
from adjudication.document.tables import table, texts
from adjudication.document.text import (
    Look,
    Nothing,
    Styled,
    Text,
    joined,
    link,
    plain,
    quote,
    strong,
    styled,
    words,
)
from adjudication.evidence_map.findings import Figure, Finding
from adjudication.evidence_map.grid import EvidenceMap, MapCell
from adjudication.evidence_map.versions import Result, Version
from annotate.wording import counted
from reviews.protocol.cards import RUNGS

TITLE = "Map of the evidence"
EMPTY = "No unblinded study that you may read has a result yet."
SIMULATION = styled("warning tag", "Simulation")
_UNSTATED = "Purpose not stated"
_VERDICTS: dict[str, Look] = {
    "accepted": "good tag",
    "rejected": "bad tag",
    "not_shown": "warning tag",
}
_FLOORS: dict[str, tuple[Look, str]] = {
    "pass": ("good tag", "Passed the {}% safety floor"),
    "fail": ("bad tag", "Failed the {}% safety floor"),
    "not_demonstrated": ("warning tag", "Not shown to meet the {}% safety floor"),
}


@dataclass(frozen=True)
class Setting:
    """Where it is read."""

    zone: tzinfo
    has_links: bool = False  # A file has none.
    runs: frozenset[str] = frozenset()  # the studies whose purpose the reader may state

    def to(self, slug: str, page: str, text: Text) -> Text:
        return link(f"/studies/{slug}/{page}", text) if self.has_links else text

    def to_study(self, result: Result) -> Text:
        study = result.study
        return self.to(
            study.slug, "report/", study.title + f" ({study.slug})" * (not self.has_links)
        )


def written(figure: Figure) -> Text:
    return words(f"{figure.measure}:", strong(figure.written), figure.unit)


def standing_of(finding: Finding) -> Text:
    look = _VERDICTS.get(finding.verdict or "", "strong")
    return finding.standing and styled(look, finding.standing)


def safety_of(finding: Finding) -> Iterator[Text]:
    if finding.floor:
        look, said = _FLOORS[finding.floor]
        yield styled(look, said.format(limit(round(100 * (finding.tolerance or 0), 8))))
    else:
        yield styled("muted", "No safety floor")
    if finding.severe_cases:
        new = f", {finding.new_severe_cases:,} new" * bool(finding.new_severe_cases)
        yield styled("bad tag", f"Severe harm in {counted(finding.severe_cases, 'case')}{new}")


def on_lines(*parts: Text | Nothing) -> Styled:
    return Styled(tuple(styled("line", part) for part in parts if part))


def _said_of(result: Result, setting: Setting) -> list[Text]:
    study, finding = result.study, result.finding
    parts = (
        words(standing_of(finding), study.simulated and SIMULATION),
        (finding.figure or not finding.standing) and quote(finding.question),
        finding.figure and written(finding.figure),
        *safety_of(finding),
        styled("muted", RUNGS.get(result.rung, "Rung not stated")),
        styled("muted", f"{counted(finding.cases, 'case')}, {day(study.locked_at, setting.zone)}"),
        setting.to_study(result),
    )
    return [part for part in parts if part]


def _outdated(cell: MapCell, setting: Setting) -> list[Text]:
    assert cell.tested_as
    newest = cell.results[0]
    when = day(newest.study.locked_at, setting.zone)
    return [
        words(styled("warning tag", "Out of date"), newest.study.simulated and SIMULATION),
        styled("muted", f"Last tested as {cell.tested_as.label}, on {when}"),
        setting.to_study(newest),
    ]


def _cell(cell: MapCell, setting: Setting) -> Text:
    def one(result: Result) -> Text:
        slug, unplaced = result.study.slug, not (result.study.purpose and result.rung)
        missing = "State its rung" if result.study.purpose else "State its purpose"
        asking = unplaced and slug in setting.runs and setting.to(slug, "purpose/", missing)
        return styled("entry", on_lines(*_said_of(result, setting), asking))

    if cell.status == "tested":
        return Styled(tuple(map(one, cell.results)))
    if cell.status == "out_of_date":
        return on_lines(*_outdated(cell, setting))
    return styled("muted", "Untested") if cell.purpose else ""


def _heading(version: Version, setting: Setting) -> Text:
    page = "compare/?" + urlencode({"system": version.system.name})
    return on_lines(
        setting.to(version.results[0].study.slug, page, version.system.name),
        version.detail and styled("small", version.detail),
        bool(version.follows) and styled("small", f"Follows {version.follows[0].label}"),
        version.simulated and SIMULATION,
    )


def _cautions(found: EvidenceMap) -> Iterator[str]:
    yield "Each result is of its own study. Figures and ranks do not compare across studies."
    yield "Brackets hold 95% intervals."
    if any(version.simulated for version, _ in found.rows):
        yield "In a simulation a program made the reviews, so it is no evidence about any system."


def map_page(found: EvidenceMap, setting: Setting) -> Blocks:
    yield Heading(1, TITLE)
    if not found.rows:
        yield paragraph(EMPTY, tone="notice")
        return
    columns = (
        texts(purpose or _UNSTATED, (_cell(cells[place], setting) for _, cells in found.rows))
        for place, purpose in enumerate(found.purposes)
    )
    systems = texts("System", (_heading(version, setting) for version, _ in found.rows))
    yield table("Systems by purpose", systems, *columns, style="map stacks")
    yield note(*_cautions(found))


def map_lines(found: EvidenceMap, setting: Setting) -> Iterator[str]:
    for version, cells in found.rows:
        yield version.label + ", in a simulation" * version.simulated
        for cell in (each for each in cells if each.results):
            said = [_said_of(result, setting) for result in cell.results]
            yield f"  {cell.purpose or _UNSTATED}"
            for parts in [_outdated(cell, setting)] if cell.tested_as else said:
                yield f"    {plain(joined(' | ', parts))}"
        if untested := [cell.purpose for cell in cells if cell.purpose and not cell.results]:
            yield f"  Untested: {'; '.join(untested)}"
        yield ""
    yield " ".join(_cautions(found)) if found.rows else EMPTY
