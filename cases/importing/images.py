"""Finds the image files that a cell names, without opening them."""

import json
from pathlib import Path

from annotate.errors import Refusal
from cases.importing import limits
from cases.importing.problems import quoted
from cases.importing.table import Cell


def find_images(cell: Cell, folder: Path) -> tuple[Path, ...]:
    root = folder.resolve()
    return tuple(dict.fromkeys(_find(name, root) for name in _names(cell)))


def _names(cell: Cell) -> list[str]:
    names: object = cell
    if isinstance(cell, str):
        try:
            names = json.loads(cell) if cell[0] + cell[-1] == "[]" else cell.split(";")
        except (ValueError, RecursionError):
            names = None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise Refusal('images must be file names, as in a.png;b.png or ["a.png", "b.png"].')
    return [name.strip() for name in names if name.strip()]


def _find(name: str, root: Path) -> Path:
    try:
        path = (root / name.replace("\\", "/")).resolve()
        # Checked first, so that the message never tells what exists elsewhere.
        if not path.is_relative_to(root):
            raise Refusal(f"the image {quoted(name)} lies outside the answer file's folder.")
        size = path.stat().st_size if path.is_file() else None
    except (OSError, ValueError, RuntimeError):  # RuntimeError is a loop of links.
        size = None
    if size is None:
        raise Refusal(f"the image {quoted(name)} is not a file in the answer file's folder.")
    if size > limits.IMAGE_MEGABYTES * limits.MEGABYTE:
        raise Refusal(f"the image {quoted(name)} is over the limit of {limits.IMAGE_MEGABYTES} MB.")
    return path
