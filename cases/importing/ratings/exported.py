"""Reads a study's own export of its ratings, so that the figures are those of its report."""

import re

from annotate.errors import Refusal
from cases.importing.ratings.columns import RatedQuestion, Rating, RatingColumns
from cases.tables.problems import Problems, quoted
from cases.tables.table import FileTable, Row, folded
from cases.tables.vocabulary import header_named

NOTE = (
    "Read as a study’s export: whole groups of cases are resampled, and only the first reviews of "
    "reviewers who were not excluded count."
)
_ITEM = ("item", "target", "criterion")
_ROLES = {"rater": "reviewer", "value": "value", "kind": "purpose", "question": "question"}
_FILLED = ("group", "item", "target", "reviewer", "purpose", "question", "question_type")
_OTHERS = ("review", "value", "reviewer_excluded")
_PURPOSES = ("first", "second", "repeat", "adjudication", "unblinded")
_CANNOT_JUDGE = "cannot_judge"
_MARGIN = re.compile(r".+\.margin(@\d+)?")
_SIGNS = {"answer_1": -1, "answer_2": 1}


def is_export(table: FileTable, columns: RatingColumns) -> bool:
    """Not if the options ask for something else to be measured."""
    named = {role: folded(name) for role, name in columns.named.items() if role != "case"}
    return (
        {*_FILLED, *_OTHERS} <= {*map(_as_exported, table.headers)}
        and not columns.raters
        and named.items() <= _ROLES.items()
        and {*map(folded, columns.item)} <= {*_ITEM, "answer"}
    )


def exported_questions(table: FileTable, columns: RatingColumns) -> list[RatedQuestion]:
    name_of = {header: _as_exported(header) for header in table.headers}
    chosen = columns.named.get("case")
    case = name_of[header_named(table, chosen, "--case-column")] if chosen else "group"
    problems = Problems(table.source)
    questions: dict[str, RatedQuestion] = {}
    seen: dict[tuple[object, ...], str] = {}
    for place, cells in table.rows:
        row = Row(place, {name_of[header]: cell for header, cell in cells.items()})
        if empty := [header for header in (*_FILLED, case) if header not in row.cells]:
            problems.add(row.place, f"the cell under {quoted(empty[0])} is empty. Export it again.")
            continue
        name, type_, kind = (_cell(row, h) for h in ("question", "question_type", "purpose"))
        if type_ == "text":
            continue
        item, rater = tuple(_cell(row, header) for header in _ITEM), _cell(row, "reviewer")
        earlier = seen.setdefault((name, item, rater, kind), row.place)
        if kind not in _PURPOSES:
            problems.add(row.place, f"the purpose {quoted(kind)} is not one that an export has.")
        elif earlier != row.place and kind in ("first", "repeat"):
            problems.add(row.place, f"{quoted(rater)} has already rated this item on {earlier}.")
        if type_ == "scale" and _MARGIN.fullmatch(name):
            type_ = "margin"
        value = _cell(row, "value")
        if type_ == "yes_no" and value not in ("no", "yes", _CANNOT_JUDGE, ""):
            problems.add(row.place, f"the rating {quoted(value)} is neither yes nor no.")
        elif type_ == "margin" and value not in ("1", "2", _CANNOT_JUDGE, ""):
            problems.add(row.place, f"the margin {quoted(value)} is neither 1 nor 2.")
        kind = "excluded" if _cell(row, "reviewer_excluded") == "yes" else kind
        value = "" if value == _CANNOT_JUDGE else value
        question = questions.setdefault(name, RatedQuestion(name, table.source, [], True, type_))
        question.ratings.append(Rating(row.place, _cell(row, case), item, rater, kind, value))
    problems.refuse_if_any()
    if not questions:
        raise Refusal(f"{table.source}: there are no ratings.")
    for question in questions.values():
        if question.type == "margin":
            question.ratings[:] = _grades(question, [*questions.values()])
    return [*questions.values()]


def exported_roles(table: FileTable, columns: RatingColumns) -> dict[str, str]:
    roles = dict.fromkeys(_ITEM, "item") | {header: role for role, header in _ROLES.items()}
    roles |= {"value": "rating", _as_exported(columns.named.get("case", "group")): "case"}
    return {h: roles[_as_exported(h)] for h in table.headers if _as_exported(h) in roles}


def _as_exported(header: str) -> str:
    return folded(header).replace(" ", "_")


def _cell(row: Row, header: str) -> str:
    return str(row.cells.get(header, ""))


def _grades(margin: RatedQuestion, questions: list[RatedQuestion]) -> list[Rating]:
    """A margin means nothing without its winner: from −2 (answer 1, by far) to 2."""
    sizes = {(r.item, r.rater, r.kind): r.value for r in margin.ratings}
    name = margin.name.partition("@")[0].removesuffix(".margin")
    wordings = [q for q in questions if q.type == "preference" and q.name.partition("@")[0] == name]
    # After an amendment there are several, and it belongs to the one that was asked with it.
    asked = (q for q in wordings if any((r.item, r.rater, r.kind) in sizes for r in q.ratings))
    if (preference := next(asked, None)) is None:
        raise Refusal(f"{margin.source}: {quoted(margin.name)} needs the rows of {quoted(name)}.")

    def grade(vote: Rating) -> str:
        if vote.value not in _SIGNS:
            return vote.value and "0"
        size = sizes.get((vote.item, vote.rater, vote.kind), "")
        return size and str(_SIGNS[vote.value] * int(size))

    return [vote._replace(value=grade(vote)) for vote in preference.ratings]
