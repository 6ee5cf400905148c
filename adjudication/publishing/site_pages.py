"""The public site's pages that are made of the report's sections."""

from collections.abc import Sequence
from datetime import UTC

from adjudication.document.blocks import Block, Blocks, Bullets, Heading, Section, note, paragraph
from adjudication.document.text import link, say
from adjudication.publishing.standings import leaderboard, profile
from adjudication.report import Report
from adjudication.report.sections.cautions import cautions
from adjudication.report.sections.evaluations import evaluation_section
from adjudication.report.sections.plan import system_snapshot
from adjudication.snapshot.tables import SystemRow


def index_page(report: Report, whole: Sequence[Block], systems: dict[str, SystemRow]) -> Blocks:
    """`systems` are by the address of their pages."""
    yield Heading(1, report.study.title)
    yield from cautions(report, UTC)
    yield evaluation_section(leaderboard(report))
    links = tuple(link(address, system.name) for address, system in systems.items())
    yield Section("", "The systems’ profiles", (Bullets(links),))
    yield from _taken(whole, "findings")


def system_page(report: Report, system: SystemRow) -> Blocks:
    unstated = [paragraph("No version, prompt or settings were stated.")]
    tested = system_snapshot(system) if system.has_snapshot else unstated
    caution = note(say("Read these figures with the {}.", link("index.html", "study’s cautions")))
    yield Heading(1, system.name)
    yield Section("", "What was tested", (*tested, caution))
    yield from map(evaluation_section, profile(report, system.name))


def methods_page(whole: Sequence[Block]) -> Blocks:
    yield Heading(1, "How the study was done")
    yield from _taken(whole, "methods", "plan", "flow", "record")


def _taken(whole: Sequence[Block], *anchors: str) -> Blocks:
    sections = {block.anchor: block for block in whole if isinstance(block, Section)}
    return (sections[anchor] for anchor in anchors if anchor in sections)
