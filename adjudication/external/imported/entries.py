"""Reads a table of ratings that names cases and systems, whichever its layout."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.ratings import RatingColumns, Reading
from cases.importing.ratings.clues import numbered_raters
from cases.importing.ratings.identifiers import Wanted
from cases.importing.ratings.misspellings import check_spellings
from cases.importing.ratings.reading import table_reading
from cases.importing.ratings.rows import KINDS, Names
from cases.importing.ratings.shapes import Paths, shaped
from cases.importing.ratings.vote_words import HEADERS, VOTES, bare
from cases.tables.cells import as_text
from cases.tables.problems import listed, quoted
from cases.tables.table import FileTable, Row, folded
from cases.tables.vocabulary import Vocabulary, header_named, option_for
from reviews.forms.definition import FormDefinition

_HEADERS: Vocabulary[str] = Vocabulary(
    {
        "case": ("case", "caseid questionid promptid id"),
        "system": ("system", "model source"),
        "system_a": HEADERS["system_a"],
        "system_b": HEADERS["system_b"],
        "rater": ("rater", f"{HEADERS['rater'][1]} reviewerid ratername expert grader"),
        "question": ("question", "criterion dimension"),
        "value": ("value", " ".join(("rating score label grade", *HEADERS["winner"]))),
        "kind": HEADERS["kind"],
    }
)
ROLES = _HEADERS.roles
_SIDES = {"a": "system_a", "b": "system_b"}


class RatingEntry(NamedTuple):
    """One cell with a rating, and what its row says of it. What the file lacks is empty."""

    place: str
    case: str
    system: str
    system_a: str
    system_b: str
    rater: str
    question: str
    value: str
    kind: str = "first"


@dataclass(frozen=True)
class _Rated:
    """A column that holds ratings, and what its header says of them."""

    header: str
    rater: str = ""
    question: str = ""
    system_from: str = "system"


def wanted_for(form: FormDefinition) -> Wanted:
    questions = tuple(text for q in form.as_rated() for text in (q.name, q.label))
    return Wanted("ratings", _HEADERS, questions=questions)


class Entries:
    def __init__(self, paths: Paths, columns: RatingColumns, form: FormDefinition) -> None:
        if unknown := columns.named.keys() - set(ROLES):
            raise Refusal(f"No column can be the {min(unknown)}. The roles: {', '.join(ROLES)}.")
        wanted = wanted_for(form)
        self._shaped = found = shaped(paths, columns, wanted)
        self._table = table = found.tables[0]
        if found.tables[1:]:
            raise Refusal(f"{table.source}: its columns were not recognised. Name it with --sheet.")
        self._roles, self._rated = _layout(table, found.columns, form)
        self._sided = {
            bare(text) + letter: (question.name, side)
            for question in form.as_rated()
            for text in (question.name, question.label)
            for letter, side in _SIDES.items()
            if question.about == "answer" and bare(text) + letter not in map(bare, wanted.questions)
        }
        self._as_spelt, self._respell = columns.names_as_spelt, columns.respell
        self.source = table.source
        self.notes: list[str] = []

    def reading(self, counts: dict[str, int]) -> Reading:
        roles = {header: role for role, header in self._roles.items()}
        roles |= {column.header: "rating" for column in self._rated}
        named = "rater" if self._rated[0].rater else "question" * bool(self._rated[1:])
        return self._shaped.reading([table_reading(self._table, roles, named)], counts)

    def read(self, complain: Callable[[str, str], None]) -> Iterator[RatingEntry]:
        names = {
            role: Names(self._table, header, any_case=role == "rater")
            for role, header in self._roles.items()
        }
        later, raters = 0, []
        for row in self._table.rows:
            if not any(column.header in row.cells for column in self._rated):
                continue
            try:
                said = {r: names[r].of(row) for r, h in self._roles.items() if h in row.cells}
                if (kind := folded(said.get("kind", "first"))) not in KINDS:
                    raise Refusal(f"the kind {quoted(kind)} is not one of {', '.join(KINDS)}.")
                if kind == "first":
                    if "rater" in said:
                        item = tuple(
                            text for r, text in said.items() if r not in ("rater", "value")
                        )
                        raters.append((said["rater"], item))
                    yield from self._of_row(row, said)
                else:
                    later += 1
                    with suppress(Refusal):  # Only its harm is looked at.
                        yield from (each._replace(kind=kind) for each in self._of_row(row, said))
            except Refusal as refusal:
                complain(row.place, str(refusal))
        if not self._as_spelt:
            check_spellings(self.source, "rater", raters, self._respell)
        if later:
            self.notes.append(
                f"Left out: {counted(later, 'row')} of a repeat, adjudication or training."
            )

    def _of_row(self, row: Row, said: dict[str, str]) -> Iterator[RatingEntry]:
        for role in ("case", "rater", "question"):
            if role in self._roles and role not in said:
                raise Refusal(f"the cell under {quoted(self._roles[role])} is empty. Fill it in.")
        question, side = self._sided.get(bare(asked := said.get("question", "")), (asked, ""))
        for column in self._rated:
            if column.header in row.cells:
                yield RatingEntry(
                    row.place,
                    said["case"],
                    said.get(side or column.system_from, ""),
                    said.get("system_a", ""),
                    said.get("system_b", ""),
                    column.rater or said["rater"],
                    column.question or question,
                    as_text(row.cells[column.header], "rating"),
                )


def _layout(
    table: FileTable, columns: RatingColumns, form: FormDefinition
) -> tuple[dict[str, str], list[_Rated]]:
    roles = {r: header_named(table, name, option_for(r)) for r, name in columns.named.items()}
    raters = list(dict.fromkeys(header_named(table, name, "--raters") for name in columns.raters))
    if raters and roles.keys() & {"rater", "value"}:
        raise Refusal("Give either --raters, or --rater-column and --value-column.")
    if len({*roles.values(), *raters}) < len(roles) + len(raters):
        raise Refusal(f"{table.source}: the options give one column two meanings.")
    free = [header for header in table.headers if header not in (*roles.values(), *raters)]
    by_question = [] if raters else list(_question_columns(free, form))
    for role in ROLES:
        if role not in roles and not (raters and role in ("rater", "value")):
            taken = {*roles.values(), *raters, *(column.header for column in by_question)}
            if header := _HEADERS.column_for(role, table, taken):
                roles[role] = header
    if not raters and not roles.keys() & {"rater", "value"}:
        raters = numbered_raters([header for header in free if header not in roles.values()])
        by_question = []
    value = roles.pop("value", None)
    missing = ["case"] * ("case" not in roles)
    if not raters:
        missing += ["rater"] * ("rater" not in roles) + ["value"] * (not (value or by_question))
    if missing:
        raise Refusal(
            f"{table.source}: no column was recognised as the {', '.join(missing)}. Name it with "
            f"{', '.join(map(option_for, missing))}, or give a column for each rater with "
            f"--raters. The columns are {listed(table.headers)}."
        )
    if not (raters or value):
        roles.pop("question", None)  # It is what the patient asked.
        return roles, by_question
    question = "" if "question" in roles else _only_question(table, form, value, roles)
    if value:
        return roles, [_Rated(value, question=question), *by_question]
    return roles, [_Rated(header, rater=header, question=question) for header in raters]


def _question_columns(headers: Sequence[str], form: FormDefinition) -> Iterator[_Rated]:
    """Headed with a question's name or label; in a pair, perhaps with A or B after it."""
    for header in headers:
        for question in form.as_rated() + [q for q in form.questions if q.takes_criteria]:
            known, given = (bare(question.name), bare(question.label)), bare(header)
            criterion = question.takes_criteria and given.rpartition(".")[0] == known[0]
            if criterion or given in known:
                yield _Rated(header, question=header)
                break
            if question.about == "answer" and given[:-1] in known and given[-1:] in _SIDES:
                yield _Rated(header, question=question.name, system_from=_SIDES[given[-1]])
                break


def _only_question(
    table: FileTable, form: FormDefinition, value: str | None, roles: dict[str, str]
) -> str:
    """What a file without a column for the question can only be about."""
    possible = [question for question in form.questions if not question.is_text]
    if VOTES.role_of(value or "") == "winner" or ("system_a" in roles and "system" not in roles):
        possible = [question for question in possible if question.is_preference] or possible
    if len(possible) > 1:
        raise Refusal(
            f"{table.source}: it does not say which question is rated. Add a column named "
            f"question, or head the ratings with one of {listed([q.name for q in possible])}."
        )
    return possible[0].name
