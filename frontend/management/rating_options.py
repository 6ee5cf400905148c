"""The options that say how a file of ratings is read, and hints that repeat the command."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from annotate.errors import Refusal
from cases.importing.ratings import Ask, RatingColumns
from cases.importing.ratings.asking import Change, as_options, option_name
from cases.importing.ratings.columns import NAMEABLE
from cases.tables.problems import printable
from cases.tables.vocabulary import option_for
from frontend.management.base import AnnotateCommand, names


def add_reading_options(parser: ArgumentParser, metavar: str, roles: Sequence[str]) -> None:
    parser.add_argument("files", metavar=metavar, type=Path, nargs="+", help="CSV, XLSX or JSON")
    group = parser.add_argument_group("where the layout is not recognised")
    for role in roles:
        if role == "item":
            group.add_argument("--item-column", metavar="NAME[,NAME]", type=names, default=())
        else:
            group.add_argument(option_for(role), metavar="NAME")
    lists = {
        "--raters": ("A,B,C", "one column for each"),
        "--rating-columns": ("A,B,C", "the columns that hold ratings"),
        "--each-header": ("ROLE[,ROLE]", f"what their headers name: {', '.join(NAMEABLE)}"),
        "--ignore": ("A,B", "columns to pass over"),
        "--respell": ("WRONG=RIGHT", "a misspelt rater or system"),
        "--skip-rows": ("Total,14", "rows that hold no ratings, by label or number"),
        "--keep-rows": ("Median,14", "rows that only look like totals"),
    }
    for option, (shown, help_) in lists.items():
        group.add_argument(option, metavar=shown, type=names, default=(), help=help_)
    for option in ("--each-sheet", "--each-file"):
        group.add_argument(option, choices=(*NAMEABLE, "part"), help="what its name stands for")
    group.add_argument("--header-rows", metavar="2-3", help="the row or rows of headers")
    group.add_argument("--sheet", metavar="NAME", help="read only this one")
    group.add_argument("--names-as-spelt", action="store_true", help="similar names are different")


def columns_of(options: Namespace, roles: Sequence[str]) -> RatingColumns:
    named = {role: getattr(options, f"{role}_column") for role in roles if role != "item"}
    return RatingColumns.of(vars(options), named)


def title_of(files: Sequence[Path]) -> str:
    return ", ".join(path.name for path in files)


@contextmanager
def hinting(command: AnnotateCommand, name: str, options: Namespace) -> Iterator[None]:
    """Each choice that a refusal offers is printed as the whole command to run."""
    try:
        yield
    except Ask as ask:
        parser = command.create_parser("annotate", name)
        lines = [ask.cause]
        for when, changes in ask.offers:
            typed = _typed(parser, options, changes, command.suppressed_base_arguments)
            lines += [f"{when}:", "  " + printable(shlex.join(["annotate", name, *typed]))]
        raise Refusal("\n".join(lines)) from ask


def _typed(
    parser: ArgumentParser, options: Namespace, changes: Mapping[str, Change], hidden: set[str]
) -> Iterator[str]:
    skipped = {*hidden, *map(option_name, changes), "--skip-checks"}
    for action in sorted(parser._actions, key=lambda action: bool(action.option_strings)):
        value = getattr(options, action.dest, action.default)
        if value == action.default or skipped.intersection(action.option_strings):
            continue
        for one in value if isinstance(value, list) else [value]:
            if action.option_strings:
                yield from as_options({action.option_strings[-1].removeprefix("--"): one})
            else:
                yield f"./{one}" if str(one).startswith("-") else str(one)
    yield from as_options(changes)
