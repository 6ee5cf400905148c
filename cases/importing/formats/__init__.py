"""What evaluation tools and benchmarks write, as tables with their columns already known.

To add a format, write a module with `fits` and `read`, and list it here.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.formats import (
    chat,
    healthbench,
    inspect_log,
    label_studio,
    lm_eval,
    medqa,
    openai_batch,
    promptfoo,
    pubmedqa,
)
from cases.tables.readers.records import json_document, json_lines, records_in, table_of
from cases.tables.table import FileTable

SUFFIXES = (".json", ".jsonl", ".ndjson", ".eval")
_WHOLE_DOCUMENTS = (inspect_log, promptfoo)
_RECORDS = (openai_batch, lm_eval, healthbench, medqa, pubmedqa, label_studio, chat)


def read_format(path: Path) -> FileTable | None:
    """JSON in no known format is a plain table. None is a file that only describes another."""
    if path.suffix.lower() == ".eval":
        with _as_written_by(inspect_log.NAME, path):
            return inspect_log.read(inspect_log.unpacked(path), path).noting(inspect_log.NAME)
    if path.suffix.lower() == ".json":
        document, notes = json_document(path)
        if lm_eval.is_summary(document):
            return None
        for tool in _WHOLE_DOCUMENTS:
            if isinstance(document, dict) and tool.fits(document):
                with _as_written_by(tool.NAME, path):
                    table: FileTable = tool.read(document, path)
                return table.noting(tool.NAME, notes)
        records = records_in(document, path.name)
    else:
        records, notes = json_lines(path)
    for tool in _RECORDS:
        if records and tool.fits(records[0].values):
            with _as_written_by(tool.NAME, path):
                known: FileTable = tool.read(records, path)
            return known.noting(tool.NAME, notes)
    return table_of(path.name, records, notes)


@contextmanager
def _as_written_by(name: str, path: Path) -> Iterator[None]:
    """Readers take their format's shape for granted, so a file that departs from it ends here."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        lacks = f" ({error} is missing)" if isinstance(error, KeyError) else ""
        raise Refusal(
            f"{path.name}: it begins like {name}, but part of it is not in that format{lacks}."
        ) from error
