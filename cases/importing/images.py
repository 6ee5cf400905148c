"""Finds the image files that a cell names or holds, without opening them."""

import json
from base64 import b64decode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.structured.asides import Asides
from cases.tables import limits
from cases.tables.problems import quoted
from cases.tables.table import Cell


def find_images(cell: Cell, folders: Sequence[Path]) -> tuple[Path, ...]:
    """In the first folder that has them: the table's own, and then those of ZIP files."""
    return tuple(dict.fromkeys(find_file(name, folders, "image") for name in _names(cell)))


def images_in_turns(asides: Asides, folders: Sequence[Path], scratch: Path) -> tuple[Path, ...]:
    """Those that a log holds are written to `scratch`. Nothing is fetched from the web."""
    found: list[Path] = []
    for address in asides.images or ():
        try:
            if address.startswith("data:"):
                found += find_images([_saved(address, scratch)], [scratch])
            else:
                found += find_images([address], folders)
        except Refusal:
            asides.left_out["images that are not with the file, are damaged or are too large"] += 1
    return tuple(dict.fromkeys(found))


def _saved(address: str, scratch: Path) -> str:
    try:
        content = b64decode(address.partition(",")[2] + "==", altchars=b"-_")
    except ValueError as error:
        raise Refusal("the image is damaged.") from error
    name = f"image-{sha256(content).hexdigest()}"
    (scratch / name).write_bytes(content)
    return name


def find_file(name: str, folders: Sequence[Path], what: str) -> Path:
    refusals = []
    for folder in folders:
        try:
            path = _find(name, folder.resolve(), what)
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if path.stat().st_size > limits.IMAGE_MEGABYTES * limits.MEGABYTE:
            limit = limits.IMAGE_MEGABYTES
            raise Refusal(f"the {what} {quoted(name)} is over the limit of {limit} MB.")
        return path
    raise refusals[0]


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


def _find(name: str, root: Path, what: str) -> Path:
    try:
        path = (root / name.replace("\\", "/")).resolve()
        # Checked first, so that the message never tells what exists elsewhere.
        if not path.is_relative_to(root):
            raise Refusal(f"the {what} {quoted(name)} lies outside the answer file's folder.")
        if path.is_file():
            return path
    except (OSError, ValueError, RuntimeError):  # RuntimeError is a loop of links.
        pass
    raise Refusal(
        f"the {what} {quoted(name)} is not a file in the answer file's folder, or in a ZIP with it."
    )
