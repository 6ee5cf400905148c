"""The files that follow from the evidence, made again and compared."""

import json
import re
from itertools import zip_longest

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence, Render
from adjudication.evidence.package import Package
from adjudication.exports.report_json import json_of
from adjudication.report import compute_report

_STYLE_OR_TAG = re.compile(r"<style>.*?</style>|<[^>]*>", re.DOTALL)


def check_derived_files(evidence: Evidence, package: Package) -> str:
    for name, text in evidence.derived_files():
        if (stated := package.text(name)) != text:
            lines = zip_longest(stated.split("\n"), text.split("\n"))
            for number, (one, other) in enumerate(lines, 1):
                require_same(f"Line {number} of {name}", one, "the evidence", other)
    return "The files of ratings, verdicts, key, protocol, cards and forms say the same."


def check_report(evidence: Evidence, package: Package, render: Render) -> str:
    report, source = compute_report(evidence.snapshot), "working it out again"
    stated = json.loads(package.text("report.json"))
    require_same("report.json", stated, source, json.loads(json_of(report)))
    require_same("report.html", _words(package.text("report.html")), source, _words(render(report)))
    return "Every figure of the report follows from them."


def _words(html: str) -> list[str]:
    """Without the markup, whose plots may differ in a last digit."""
    return [words for piece in _STYLE_OR_TAG.split(html) if (words := " ".join(piece.split()))]
