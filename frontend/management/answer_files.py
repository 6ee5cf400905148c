"""Reading files of answers for a command, with the options that choose their columns."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.choices import CHOOSABLE
from cases.importing.pipeline import reading_files
from cases.importing.preview import identifiers_in
from cases.material.answer_file import AnswerFile, CaseRow, Columns
from cases.tables.problems import Unclear
from frontend.management.base import names

_COLUMN_LISTS = {
    "systems": ("--systems", "one column for each"),
    "fields": ("--fields", "columns that are subgroup fields"),
    "shown": ("--show", "fields that reviewers see"),
    "ignored": ("--ignore", "columns to leave out"),
}


@contextmanager
def answer_files(
    options: Namespace,
    tell: Callable[[str], None],
    known: Sequence[CaseRow] = (),
    systems: Sequence[str] = (),
) -> Iterator[AnswerFile]:
    """Images from a ZIP last as long as the context."""
    with reading_files(options.answers, columns_from(options), known, systems) as reading:
        try:
            file = reading.result()
        except Refusal as refusal:
            raise Refusal("\n".join([str(refusal), *hints(reading.refusals)])) from refusal
        found = identifiers_in(file)
        for note in filter(None, (*file.notes, found["warning"])):
            tell(note)
        for example in found["examples"]:
            tell(f"  {example}")
        yield file


def add_answer_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "answers",
        metavar="ANSWERS",
        type=Path,
        nargs="+",
        help="spreadsheets, JSON, evaluation logs, or a ZIP of them with images",
    )
    columns = parser.add_argument_group("where the columns are not recognised")
    for role in CHOOSABLE:
        columns.add_argument(f"--{role}-column", metavar="NAME")
    for option, meaning in _COLUMN_LISTS.values():
        columns.add_argument(option, metavar="A,B,C", default="", help=meaning)
    columns.add_argument("--system-name", metavar="NAME", help="for a file that names none")
    columns.add_argument("--questions-only", action="store_true", help="read no answers")
    columns.add_argument("--header-row", metavar="N", type=int)
    sheets = columns.add_mutually_exclusive_group()
    sheets.add_argument("--sheet", metavar="NAME")
    sheets.add_argument("--all-sheets", action="store_true")


def columns_from(options: Namespace) -> Columns:
    given = vars(options)
    plain = ("sheet", "all_sheets", "header_row", "system_name", "questions_only")
    choices: dict[str, Any] = {name: given[name] for name in plain}
    choices |= {role: given[f"{role}_column"] for role in CHOOSABLE}
    choices |= {kind: names(given[option[2:]]) for kind, (option, _) in _COLUMN_LISTS.items()}
    return Columns(**choices)


def hints(refusals: Sequence[Refusal]) -> list[str]:
    """The options that make the choices which these refusals ask for."""
    found = (_options_for(refusal) for refusal in refusals if isinstance(refusal, Unclear))
    return [f"Choose with {options}." for options in dict.fromkeys(found)]


def _options_for(unclear: Unclear) -> str:
    if unclear.suggested:
        # A comma would split a name, which is found without it too.
        columns = ",".join(name.replace(",", " ") for name in unclear.suggested)
        if not re.fullmatch(r"[\w.,-]+", columns):
            columns = '"{}"'.format(re.sub(r'(["$`\\])', r"\\\1", columns))
        if unclear.choice == "ignored":
            return f"--ignore {columns}; or --systems"
        return f"--systems {columns}; --system-column and --answer-column; or --questions-only"
    if unclear.choice in CHOOSABLE:
        return f"--{unclear.choice}-column"
    if unclear.choice in _COLUMN_LISTS:
        return _COLUMN_LISTS[unclear.choice][0]
    option = "--" + unclear.choice.replace("_", "-")
    return f"{option} or --all-sheets" if unclear.choice == "sheet" else option
