"""Reading files of answers for a command, with the options that choose their columns."""

import os
import shlex
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.choices import CHOOSABLE
from cases.importing.pipeline import Reading, reading_files
from cases.importing.preview import identifiers_in
from cases.importing.suggestions import Suggestion
from cases.material.answer_file import AnswerFile, CaseRow, Columns
from cases.tables.problems import Unclear
from frontend.management.base import names

_SINGLE = (*CHOOSABLE, "reference")
_COLUMN_LISTS = {
    "systems": ("--systems", "one column for each"),
    "fields": ("--fields", "columns that are subgroup fields"),
    "shown": ("--show", "fields that reviewers see"),
    "ignored": ("--ignore", "columns to leave out"),
}
_TRIED = 3  # suggestions at each step, and steps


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
            hints = _hints(reading, options, known, systems)
            raise Refusal("\n".join([str(refusal), *hints])) from refusal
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
    for role in _SINGLE:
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
    choices |= {role: given[f"{role}_column"] for role in _SINGLE}
    choices |= {kind: names(given[option[2:]]) for kind, (option, _) in _COLUMN_LISTS.items()}
    return Columns(**choices)


def _hints(
    reading: Reading, options: Namespace, known: Sequence[CaseRow], systems: Sequence[str]
) -> list[str]:
    """A command is offered only once the files have been read with its choices."""
    given = columns_from(options)

    def working(
        suggestions: Sequence[Suggestion], chosen: Suggestion, steps: int
    ) -> list[Suggestion]:
        found: list[Suggestion] = []
        for suggestion in suggestions[:_TRIED]:
            choices = chosen | suggestion
            if "ignored" in suggestion:
                earlier = chosen.get("ignored", given.ignored)
                choices["ignored"] = tuple(dict.fromkeys((*earlier, *suggestion["ignored"])))
            with reading_files(options.answers, replace(given, **choices), known, systems) as tried:
                works, further = not tried.refusals, tried.suggestions
            if works:
                found.append(choices)
            elif steps:
                found += working(further, choices, steps - 1)[:1]
            if found and "systems" in suggestions[-1]:
                break  # The other layout is no equal of the first.
        return found

    commands = [_command(options, choices) for choices in working(reading.suggestions, {}, _TRIED)]
    asked = (refusal.choice for refusal in reading.refusals if isinstance(refusal, Unclear))
    hints = [f"The choice is made with {_options_for(choice)}." for choice in dict.fromkeys(asked)]
    if commands:
        hints.append("The likeliest reading:" if len(commands) == 1 else "These can be read:")
    return [*hints, *(f"  {command}" for command in commands)]


def _command(options: Namespace, choices: Suggestion) -> str:
    """The command that was typed, with the choices added; called from Python, only those."""
    typed = sys.argv[1:]
    words = ["annotate", *typed] if options.answers[0] in map(Path, typed) else []
    for choice, value in choices.items():
        # A comma would split a name, which is found without it too.
        text = value if isinstance(value, str) else ",".join(n.replace(",", " ") for n in value)
        words += [f"{_option(choice)}={text}"] if text[:1] == "-" else [_option(choice), text]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _option(choice: str) -> str:
    if choice in _SINGLE:
        return f"--{choice}-column"
    return _COLUMN_LISTS[choice][0] if choice in _COLUMN_LISTS else f"--{choice.replace('_', '-')}"


def _options_for(choice: str) -> str:
    others = {
        "systems": ", with --system-column and --answer-column, or with --questions-only",
        "ignored": " or --systems",
        "sheet": " or --all-sheets",
    }
    return _option(choice) + others.get(choice, "")
