"""Whether tables are named after their files or their folders. A table's name may be a system's."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from cases.tables.headers import names_questions


def folder_names(files: Sequence[Path], given: Collection[Path]) -> dict[Path, str]:
    """Once a file name recurs in two folders, folders are systems. `given` came in no ZIP."""
    folders = {path: path.absolute().parent for path in files}
    if len({folders[path] for path in files if path in given}) == 1:
        # That is only where they happen to lie, such as an upload's temporary folder.
        folders = {path: folder for path, folder in folders.items() if path not in given}
    places = {(path.stem.casefold(), folder) for path, folder in folders.items()}
    spread = Counter(stem for stem, _ in places)
    of_systems = {folder for stem, folder in places if spread[stem] > 1}
    if not of_systems:
        return {}
    above = {parent for folder in of_systems for parent in folder.parents} - of_systems
    return {
        path: folder.name
        for path, folder in folders.items()
        if spread[path.stem.casefold()] > 1 or not (folder in above or names_questions(path.stem))
    }
