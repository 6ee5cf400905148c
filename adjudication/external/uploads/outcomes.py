"""Reads uploaded files as the commands do, and gives what their page shows as plain JSON."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from adjudication.exports.report_html import html_of
from adjudication.external.files.as_json import agreement_figures, ranking_figures
from adjudication.external.files.figures import (
    FileAgreement,
    FileRanking,
    agreement_in,
    notes_on,
    ranking_in,
)
from adjudication.external.files.votes import Layout, outcomes_of, read_votes
from adjudication.external.imported.entries import wanted_for
from adjudication.external.imported.importing import import_ratings
from adjudication.external.uploads.choices import Choices
from adjudication.external.uploads.steps import Purpose, State
from adjudication.models import RatingUpload
from adjudication.report.agreement.file_scale import scale_of
from adjudication.report.agreement.file_values import DecimalMark, Declared
from adjudication.stats.alpha import Level
from annotate.errors import Refusal
from cases.importing.outline import columns_in, first_cells
from cases.importing.preview import shortened
from cases.importing.ratings import Ask, RatingColumns, Reading, read_ratings, vote_words
from cases.importing.ratings.identifiers import Wanted
from cases.importing.ratings.rows import RATINGS
from cases.importing.ratings.shapes import reading_once, tables_in
from cases.tables.problems import each_problem, quoted
from cases.tables.table import FileTable
from reviews.protocol.document import Protocol

_COLUMNS = 800  # that get a choice
Json = dict[str, Any]
Tell = Callable[[Reading], None]


def outcome_of(upload: RatingUpload, paths: Sequence[Path]) -> Json:
    """The new values of its fields. A preview needs the tables twice."""
    with reading_once() if upload.state == State.READING else nullcontext():
        return _outcome_of(upload, paths)


def _outcome_of(upload: RatingUpload, paths: Sequence[Path]) -> Json:
    choices, wanted, told = Choices.of(upload.choices), _wanted(upload), list[Reading]()
    work = {Purpose.AGREEMENT: _agreement, Purpose.RANK: _ranking, Purpose.IMPORT: _import}
    state, found = State.UNCLEAR, dict[str, Any]()
    try:
        columns = _columns(choices, wanted)
        found = work[Purpose(upload.purpose)](upload, paths, choices, columns, told.append)
        if upload.state == State.WORKING:
            return {"state": State.DONE, "result": found}
        state = State.READY
    except Ask as ask:
        found = {"problems": [ask.cause], "offers": [list(offer) for offer in ask.offers]}
    except Refusal as refusal:
        found = {"problems": each_problem(refusal)}
    tables = _tables(paths, choices, wanted)
    roles = {table.source: table.roles for reading in told for table in reading.tables}
    earlier = {c["header"]: c["use"] for c in columns_in(upload.preview.get("tables", []))}
    sheets = dict.fromkeys([*upload.preview.get("sheets", ()), *(t.name for t in tables if t.name)])
    preview = {
        "tables": [
            _outline(t, roles.get(t.source) or _likely(t, choices, wanted, earlier)) for t in tables
        ],
        "sheets": list(sheets),
        "roles": [role for role in wanted.vocabulary.roles if role != wanted.value],
        "counts": [list(count) for reading in told for count in reading.counts.items()],
        "lines": [line for reading in told for line in replace(reading, counts={}).lines()],
    }
    return {"state": state, "preview": _storable(preview | found)}


def _agreement(
    upload: RatingUpload, paths: Sequence[Path], said: Choices, columns: RatingColumns, tell: Tell
) -> Json:
    file = read_ratings(paths, columns)
    tell(file.reading)
    mark = cast(DecimalMark, said.decimal_mark) or None
    declared = Declared(cast(Level, said.level) or None, said.scale, said.missing, mark)
    if upload.state == State.WORKING:
        found = agreement_in(file, declared)
        return _report(upload, found, agreement_figures(found))
    notes, given = [], 0
    for question in file.questions:
        scale = scale_of(question, declared)
        notes.append(f"{quoted(question.name)} is taken as {scale.scale.level}.")
        given += sum(rating.value in scale.codes for rating in question.ratings)
    return {"notes": notes, "counts": [*(file.reading.counts | {"rating": given}).items()]}


def _ranking(
    upload: RatingUpload, paths: Sequence[Path], said: Choices, columns: RatingColumns, tell: Tell
) -> Json:
    outcomes = outcomes_of(said.a_wins, said.b_wins, said.tie)
    layout = Layout(columns, outcomes, said.winner_is_name, said.no_cases, said.systems)
    file = read_votes(paths, layout)
    tell(file.reading)
    if upload.state == State.WORKING:
        found = ranking_in(file)
        return _report(upload, found, ranking_figures(found))
    return {"notes": [note for question in file.questions for note in notes_on(question)]}


def _import(
    upload: RatingUpload, paths: Sequence[Path], said: Choices, columns: RatingColumns, tell: Tell
) -> Json:
    assert upload.member
    read: list[str] = []

    def note(reading: Reading) -> None:
        read.extend(reading.lines())
        tell(reading)

    is_preview = upload.state == State.READING
    imported = import_ratings(
        upload.member.study, upload.member, paths, columns, preview=is_preview, tell=note
    )
    notes = [each for each in imported.notes if each not in read]
    return {"summary": imported.summary, "notes": [*notes, *imported.readings * is_preview]}


def _report(upload: RatingUpload, found: FileAgreement | FileRanking, figures: Json) -> Json:
    html = html_of(found.blocks(shortened(", ".join(upload.names))))
    return {"html": _storable(html), "json": json.dumps(figures, indent=2, allow_nan=False)}


def _wanted(upload: RatingUpload) -> Wanted:
    if upload.member:
        return wanted_for(Protocol.stored(upload.member.study.protocol).form)
    return vote_words.WANTED if upload.purpose == Purpose.RANK else RATINGS


def _columns(choices: Choices, wanted: Wanted) -> RatingColumns:
    columns = choices.finding().with_roles(choices.roles)
    if choices.each_header == ("rater",) and columns.ratings and "rater" not in columns.named:
        return replace(columns, raters=columns.ratings, ratings=(), each_header=())
    if len(columns.ratings) == 1 and not choices.each_header:  # Its header need name nothing.
        return replace(
            columns, named=columns.named | {wanted.value: columns.ratings[0]}, ratings=()
        )
    return columns


def _tables(paths: Sequence[Path], choices: Choices, wanted: Wanted) -> list[FileTable]:
    """Those that can be read. The reader has said what is wrong with the others."""
    tables, columns = [], replace(choices.finding(), ignore=tuple(choices.roles))
    for path in paths:
        with suppress(Refusal):
            tables += tables_in(path, columns, wanted)
    return tables


def _likely(
    table: FileTable, choices: Choices, wanted: Wanted, earlier: Mapping[str, str]
) -> dict[str, str]:
    """Where the reading failed, so that one wrong choice does not undo what was recognised."""
    roles = {header: use for header, use in earlier.items() if use == "rating"} | choices.roles
    for known in wanted.vocabulary.roles:
        role = "rating" if known == wanted.value else known
        best = wanted.vocabulary.best_for(known, (h for h in table.headers if h not in roles))
        if len(best) == 1 and role not in roles.values():
            roles[best[0]] = role
    return roles


def _outline(table: FileTable, roles: Mapping[str, str]) -> Json:
    columns = [
        {"header": header, "use": roles.get(header, ""), "samples": first_cells(table, header)}
        for header in table.headers[:_COLUMNS]
    ]
    return {"source": shortened(table.source), "rows": len(table.rows), "columns": columns}


def _storable(value: Any) -> Any:
    """Without the characters that a database cannot hold, which a faulty cell may bring."""
    if isinstance(value, str):
        return shortened(value, len(value))
    if isinstance(value, Mapping):
        return {key: _storable(each) for key, each in value.items()}
    return list(map(_storable, value)) if isinstance(value, list | tuple) else value
