"""The files that follow from the evidence, made again and compared."""

import json
import re
from itertools import zip_longest

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence, Render
from adjudication.evidence.package import Package
from adjudication.exports.report_json import json_of
from adjudication.report import compute_report

_TAG = re.compile(r"(<[^>]*>)")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_UNSEEN = 0.11  # of a plot's units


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
    for one, other in zip_longest(_pieces(package.text("report.html")), _pieces(render(report))):
        if one != other and not _are_drawn_alike(one or "", other or ""):
            require_same("report.html", one, source, other)
    return "Every figure of the report follows from them."


def _pieces(html: str) -> list[str]:
    """The tags too, since one can hide a warning or redraw a plot."""
    return [words for piece in _TAG.split(html) if (words := " ".join(piece.split()))]


def _are_drawn_alike(one: str, other: str) -> bool:
    """On another processor, a point of a plot may differ in its last digit."""
    if not one.startswith("<") or _DECIMAL.split(one) != _DECIMAL.split(other):
        return False
    pairs = zip(_DECIMAL.findall(one), _DECIMAL.findall(other), strict=True)
    return all(abs(float(a) - float(b)) < _UNSEEN for a, b in pairs)
