"""The questions of every version of a form. One that was changed is a new question from then on."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, cast

from adjudication.snapshot import tables
from cases.models import Study
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import SEVERE_HARM, Question


def questions_of(study: Study) -> tuple[tuple[tables.QuestionRow, ...], dict[int, dict[str, str]]]:
    """The rows and, for each version, the row's name for each of its questions."""
    rows: dict[tuple[object, ...], tables.QuestionRow] = {}
    names: dict[int, dict[str, str]] = defaultdict(dict)
    for form in study.forms.order_by("version"):
        taken = {row.name for row in rows.values()}
        for question in form.definition.as_rated():
            as_seen = _as_seen(question, form.definition)
            name = f"{question.name}@{form.version}" if question.name in taken else question.name
            row = _row(question, name, form.version)
            if earlier := rows.get(as_seen):
                versions = (*earlier.form_versions, form.version)
                row = replace(row, name=earlier.name, form_versions=versions)
            rows[as_seen], names[form.version][question.name] = row, row.name
    return tuple(rows.values()), names


def _as_seen(question: Question, form: FormDefinition) -> tuple[object, ...]:
    """All that could sway a rating or change its meaning. The rules for disputes cannot."""
    wording = (question.name, question.label, question.help, question.choices)
    shown = (form.show_reasoning, form.show_reference)
    return (*wording, question.type, question.about, question.favourable, *shown)


def _row(question: Question, name: str, version: int) -> tables.QuestionRow:
    return tables.QuestionRow(
        name=name,
        label=question.label,
        type=cast(Any, question.type),
        about=question.about,
        options=tuple(tables.Option(o.value, o.label) for o in question.choices),
        favourable=None if question.favourable == "neither" else question.favourable,
        key=question.key,
        primary=question.primary,
        severe_from=SEVERE_HARM if question.type == "harm" else None,
        escalate_from=question.escalate_from,
        form_versions=(version,),
    )
