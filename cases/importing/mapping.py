"""Gives each column its role, from the user's choices and then from the headers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotate.errors import Refusal
from cases.importing import headers, limits
from cases.importing.answer_file import Columns
from cases.importing.headers import Role
from cases.importing.problems import listed, quoted
from cases.importing.system_columns import Holds, judge_columns
from cases.importing.table import Table, folded

_MEANINGS: dict[Role, str] = {
    "case": "case id",
    "question": "question",
    "system": "system",
    "answer": "answer",
    "group": "group",
    "images": "images",
    "facts": "facts",
    "guideline": "guideline",
    "criteria": "criteria",
    "case_authors": "case authors",
    "author": "answer author",
}
_LIKELY = (Holds.ANSWERS, Holds.PROBABLY_ANSWERS)


@dataclass(frozen=True)
class Layout:
    roles: dict[Role, str]  # A long file has "system" and "answer" among them.
    systems: dict[str, str]  # A wide file's system names, by header.
    fields: dict[str, str]  # Names by header. Kept if constant within each case.
    ignored: tuple[str, ...]

    def describe(self) -> list[str]:
        taken = [
            f"{what} {quoted(self.roles[r])}" for r, what in _MEANINGS.items() if r in self.roles
        ]
        notes = [f"Columns used: {', '.join(taken)}."]
        if self.systems:
            notes.append(
                f"Columns taken for systems: {listed(list(self.systems), limits.SYSTEMS)}."
            )
        if "case" not in self.roles:
            notes.append("There is no case id column, so each distinct question is one case.")
        return notes


def map_columns(table: Table, columns: Columns) -> Layout:
    if columns.systems and (columns.system or columns.answer):
        raise Refusal(
            f"{table.source}: --systems is for a file with a column for each system, and "
            "--system-column and --answer-column are for one with a row for each answer. "
            "Give only one kind."
        )
    roles = _chosen_roles(table, columns)
    systems = [_find(table, name, "--systems") for name in columns.systems]
    _check_used_once(table, [*roles.values(), *systems])
    for role in (
        "question",
        "case",
        "group",
        "images",
        "facts",
        "guideline",
        "criteria",
        "case_authors",
    ):
        _recognise(table, role, roles, systems)
    if "question" not in roles:
        raise _no_column(table, "question")

    if not systems and _is_long(table, roles):
        return _long_layout(table, roles, case_was_chosen=bool(columns.case))
    return _wide_layout(table, roles, systems)


def _chosen_roles(table: Table, columns: Columns) -> dict[Role, str]:
    choices: dict[Role, str | None] = {
        "case": columns.case,
        "question": columns.question,
        "system": columns.system,
        "answer": columns.answer,
    }
    return {r: _find(table, name, f"--{r}-column") for r, name in choices.items() if name}


def _find(table: Table, name: str, option: str) -> str:
    for spelling in (folded, headers.spelling_key, lambda h: folded(headers.system_name(h))):
        matches = [header for header in table.headers if spelling(header) == spelling(name)]
        if len(matches) == 1:
            return matches[0]
    raise Refusal(
        f"{table.source}: {option} names {quoted(name)}, but there is no such column. "
        f"The columns are {listed(table.headers)}."
    )


def _check_used_once(table: Table, chosen: Sequence[str]) -> None:
    for header in chosen:
        if chosen.count(header) > 1:
            raise Refusal(f"{table.source}: the options name the column {quoted(header)} twice.")


def _unused(table: Table, roles: dict[Role, str], systems: Sequence[str] = ()) -> list[str]:
    used = {*roles.values(), *systems}
    return [header for header in table.headers if header not in used]


def _recognise(table: Table, role: Role, roles: dict[Role, str], systems: Sequence[str]) -> None:
    matches = [] if role in roles else headers.best_for(role, _unused(table, roles, systems))
    if len(matches) > 1:
        has_option = role in ("case", "question", "system", "answer")
        remedy = f"Choose with --{role}-column" if has_option else "Rename all but one"
        raise Refusal(
            f"{table.source}: each of the columns {listed(matches)} could hold the "
            f"{_MEANINGS[role]}. {remedy}."
        )
    if matches:
        roles[role] = matches[0]


def _no_column(table: Table, role: Role) -> Refusal:
    return Refusal(
        f"{table.source}: no column is recognised as the {role}. Name it with --{role}-column, "
        f"or add a header row if there is none. The columns are {listed(table.headers)}."
    )


def _is_long(table: Table, roles: dict[Role, str]) -> bool:
    unused = _unused(table, roles)
    recognised = headers.best_for("system", unused) and headers.best_for("answer", unused)
    return "system" in roles or "answer" in roles or bool(recognised)


def _long_layout(table: Table, roles: dict[Role, str], case_was_chosen: bool) -> Layout:
    for role in ("system", "answer"):
        _recognise(table, role, roles, ())
        if role not in roles:
            raise _no_column(table, role)
    _recognise(table, "author", roles, ())
    _take_bare_author_for_the_case(table, roles, ())
    others = _unused(table, roles)
    ignored = [h for h in others if headers.is_unnamed(h) or headers.names_an_author(h)]
    fields = headers.field_names([header for header in others if header not in ignored])
    if not case_was_chosen and _id_numbers_the_rows(table, roles):
        ignored.append(roles.pop("case"))
    return Layout(roles, {}, fields, tuple(ignored))


def _take_bare_author_for_the_case(
    table: Table, roles: dict[Role, str], systems: Sequence[str]
) -> None:
    """An "author" that cannot be the answer's, since the file is wide or has another for that."""
    bare = filter(headers.may_name_case_authors, _unused(table, roles, systems))
    if best := headers.best_for("author", bare):
        roles.setdefault("case_authors", best[0])


def _id_numbers_the_rows(table: Table, roles: dict[Role, str]) -> bool:
    """Whether a plain "id" is the answer's: taken for the case's, it leaves nothing to compare."""
    if "case" not in roles or not headers.may_number_rows(roles["case"]):
        return False
    ids, questions = ({str(c) for c in table.column(roles[r])} for r in ("case", "question"))
    pairs = {
        (str(r.cells.get(roles["question"])), str(r.cells.get(roles["system"]))) for r in table.rows
    }
    return len(ids) == len(table.rows) and len(questions) < len(pairs)


def _wide_layout(table: Table, roles: dict[Role, str], chosen: Sequence[str]) -> Layout:
    _take_bare_author_for_the_case(table, roles, chosen)
    unused = _unused(table, roles)
    candidates = [h for h in unused if h in chosen or not headers.names_an_author(h)]
    _check_system_count(
        table, chosen or [h for h in candidates if not headers.describes_the_case(h)]
    )
    holds = judge_columns(table, candidates)
    picked = set(chosen or _evident_systems(table, holds))
    systems = _system_names(table, [header for header in candidates if header in picked])

    # Fields are not sealed, so none may hold a left-out system's answers or a name from the key.
    names = {f" {' '.join(headers.words(name))} " for name in systems.values()}
    others = [header for header in unused if header not in systems]
    fields = tuple(
        header
        for header in others
        if header in holds
        and holds[header] not in _LIKELY
        and (holds[header] is Holds.FACTS or not headers.says_answer(header))
        and not (headers.is_unnamed(header) or headers.names_a_model(header))
        and not any(name in f" {' '.join(headers.words(header))} " for name in names)
    )
    ignored = tuple(header for header in others if header not in fields)
    return Layout(roles, systems, headers.field_names(fields), ignored)


def _check_system_count(table: Table, systems: Sequence[str]) -> None:
    if len(systems) > limits.SYSTEMS:
        raise Refusal(
            f"{table.source}: {len(systems):,} columns would be systems; "
            f"the limit is {limits.SYSTEMS:,} systems."
        )


def _evident_systems(table: Table, holds: dict[str, Holds]) -> list[str]:
    likely = [header for header, verdict in holds.items() if verdict in _LIKELY]
    doubtful = [h for h, verdict in holds.items() if verdict not in (Holds.ANSWERS, Holds.FACTS)]
    # A row for each answer, with one of its two headers unknown, must not pass for a wide file.
    doubtful += [h for h in holds if headers.role_of(h) == "system" and h not in doubtful]
    if likely and not doubtful:
        return likely
    cause = f"it is not clear whether answers are in {listed(doubtful)}"
    suggestion = ",".join(likely or doubtful) or "FIRST,SECOND"
    if not re.fullmatch(r"[\w.,-]+", suggestion):
        suggestion = '"{}"'.format(re.sub(r'(["$`\\])', r"\\\1", suggestion))
    raise Refusal(
        f"{table.source}: {cause if doubtful else 'no column of answers is recognised'}. "
        f"If each system has a column, name them, for example: --systems {suggestion}\n"
        "If each row is one answer, give --system-column and --answer-column. "
        f"The columns are {listed(table.headers)}."
    )


def _system_names(table: Table, columns: Sequence[str]) -> dict[str, str]:
    first_with_name: dict[str, str] = {}
    for header in columns:
        name = headers.system_name(header)
        if (first := first_with_name.setdefault(folded(name), header)) != header:
            raise Refusal(
                f"{table.source}: the columns {listed([first, header])} name the same system. "
                "Rename one, or leave it out of --systems."
            )
        if len(name) > limits.NAME_CHARACTERS:
            raise Refusal(
                f"{table.source}: the system name {quoted(name)} has {len(name):,} characters; "
                f"the limit is {limits.NAME_CHARACTERS}."
            )
    return {header: headers.system_name(header) for header in columns}
