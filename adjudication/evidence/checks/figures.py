"""The files that follow from the evidence, made again and compared."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest

from adjudication.evidence.checks.comparing import quoted, require_same
from adjudication.evidence.checks.earlier_report import changed_figures, listing, reworded_passages
from adjudication.evidence.contents import Evidence, Render
from adjudication.evidence.package import DESCRIPTOR, Differs, Package
from adjudication.exports.report_json import json_of
from adjudication.method import METHOD_VERSION
from adjudication.report import compute_report
from annotate.errors import Refusal

_TAG = re.compile(r"(<[^>]*>)")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_PROGRAM = re.compile(r"annotate-blind \d[\w.+]*")
_UNSEEN = 0.11  # of a plot's units


def check_description(evidence: Evidence, package: Package) -> None:
    if (version := evidence.method_version) > METHOD_VERSION:
        raise Refusal(f"Its method is version {version}, which takes a newer Annotate.")
    if version < evidence.records[-1].get("method_version", 1):
        raise Differs("The bundle claims an earlier method than the lock's record does.")
    stated = {"method_version": 1} | package.about
    if not _PROGRAM.fullmatch(program := stated["program"]):
        raise Differs(f"{DESCRIPTOR} names {quoted(program)} as its program.")
    true = evidence.description() | {
        "profile": "data-package",
        "program": evidence.trail[-1]["details"].get("program", program),
        **{name: stated[name] for name in ("format_version", "resources")},  # checked elsewhere
    }
    require_same(DESCRIPTOR, stated, "the evidence", true)


def check_derived_files(evidence: Evidence, package: Package) -> str:
    for name, text in evidence.derived_files():
        stated = package.text(name)
        if name == "dictionary.csv" and evidence.method_version < METHOD_VERSION:
            require_same(name, _columns_in(stated), "the evidence", _columns_in(text))
        elif stated != text:
            lines = zip_longest(stated.split("\n"), text.split("\n"))
            for number, (one, other) in enumerate(lines, 1):
                require_same(f"Line {number} of {name}", one, "the evidence", other)
    return "The files of ratings, verdicts, key, protocol, cards and forms say the same."


def _columns_in(dictionary: str) -> list[str]:
    """An earlier method described the same columns in other words."""
    return [line.partition(",")[0] for line in dictionary.splitlines()]


def check_report(evidence: Evidence, package: Package, render: Render) -> Iterator[str]:
    snapshot, version = evidence.snapshot, evidence.method_version
    report, source = compute_report(snapshot), "working it out again"
    stated, today = json.loads(package.text("report.json")), json.loads(json_of(report))
    pages = package.text("report.html"), render(report)
    if version < METHOD_VERSION:
        require_same("report.json", stated.pop("method_version", 1), "the trail", version)
        changed = changed_figures(snapshot, version, stated, today)
        names = [row.name for row in snapshot.systems]
        reworded = [*reworded_passages(*pages, names, changed)]
        yield f"The report was made by method {version}, and this is method {METHOD_VERSION}."
        yield from listing(changed, reworded)
        yield f"Every {'other ' * bool(changed)}figure of the report follows from the evidence."
        return
    require_same("report.json", stated, source, today)
    for one, other in zip_longest(*map(_pieces, pages)):
        if one != other and not _are_drawn_alike(one or "", other or ""):
            require_same("report.html", one, source, other)
    yield "Every figure of the report follows from them."


def _pieces(html: str) -> list[str]:
    """The tags too, since one can hide a warning or redraw a plot."""
    return [words for piece in _TAG.split(html) if (words := " ".join(piece.split()))]


def _are_drawn_alike(one: str, other: str) -> bool:
    """On another processor, a point of a plot may differ in its last digit."""
    if not one.startswith("<") or _DECIMAL.split(one) != _DECIMAL.split(other):
        return False
    pairs = zip(_DECIMAL.findall(one), _DECIMAL.findall(other), strict=True)
    return all(abs(float(a) - float(b)) < _UNSEEN for a, b in pairs)
