"""The map for programs: JSON, and CSV."""

from collections.abc import Iterator
from typing import Any

from adjudication.evidence_map.grid import EvidenceMap, MapCell
from adjudication.evidence_map.versions import Result, Version
from adjudication.exports.csv_lines import Cell, csv_lines, yes_no
from adjudication.exports.report_json import as_json

FORMAT_VERSION = 1
_OF_THE_CELL = (
    "format_version",
    "system",
    "snapshot",
    "simulated",
    "purpose",
    "status",
    "tested_as",
)
_OF_THE_RESULT = (
    *("study", "title", "date", "rung", "question", "standing", "verdict", "cases"),
    *("floor", "tolerance", "severe_cases", "new_severe_cases"),
)
_OF_THE_FIGURE = ("measure", "result", "unit", "value", "low", "high")


def map_json(found: EvidenceMap) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "purposes": list(found.purposes),
        "systems": [_system(version, cells) for version, cells in found.rows],
    }


def _system(version: Version, cells: tuple[MapCell, ...]) -> dict[str, Any]:
    facts = {name: each for name, each in as_json(version.system).items() if name != "kind"}
    return facts | {
        "label": version.label,
        "simulated": version.simulated,
        "follows": [each.label for each in version.follows],
        "cells": [
            {
                "purpose": cell.purpose,
                "status": cell.status,
                "tested_as": cell.tested_as and cell.tested_as.label,
                "results": [*map(_result, cell.results)],
            }
            for cell in cells
            if cell.purpose or cell.results
        ],
    }


def _result(result: Result) -> dict[str, Any]:
    study, inner = result.study, ("system", "replaces", "ran_encounters")
    return {
        "study": study.slug,
        "title": study.title,
        "simulated": study.simulated,
        "date": study.locked_at.isoformat(timespec="seconds"),
        "rung": result.rung,
        "restated": study.restated,
        **{name: as_json(each) for name, each in vars(result.finding).items() if name not in inner},
    }


def map_csv(found: EvidenceMap) -> Iterator[str]:
    """A line for each result in a cell, and one for a cell that has none."""

    def rows() -> Iterator[list[Cell]]:
        for version, cells in found.rows:
            system = FORMAT_VERSION, version.system.name, version.detail, yes_no(version.simulated)
            for cell in _system(version, cells)["cells"]:
                place = *system, cell["purpose"], cell["status"], cell["tested_as"]
                for result in cell["results"] or [{}]:
                    yield [*place, *map(result.get, _OF_THE_RESULT), *_figure(result.get("figure"))]

    return csv_lines((*_OF_THE_CELL, *_OF_THE_RESULT, *_OF_THE_FIGURE), rows())


def _figure(figure: dict[str, Any] | None) -> list[Cell]:
    if not figure:
        return [None] * len(_OF_THE_FIGURE)
    value, ci = figure["estimate"]["value"], figure["estimate"]["ci"] or (None, None)
    return [figure["measure"], figure["written"], figure["unit"], value, *ci]
