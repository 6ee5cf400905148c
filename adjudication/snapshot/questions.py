"""The questions of every version of a form. One that was changed is a new question from then on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from adjudication.snapshot import tables
from annotate.grouping import grouped
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import SEVERE_HARM, Question

# As a condition names them: it cannot tell the two answers apart.
_CONDITION_LABELS: dict[tables.Value, str] = {
    "winner": "Either answer",
    tables.CANNOT_JUDGE: tables.CANNOT_JUDGE_LABEL,
}


class Questions:
    def __init__(self, forms: Iterable[FormDefinition]) -> None:
        self._by_wording: dict[object, tables.QuestionRow] = {}
        self._by_version: dict[tuple[int, str], tables.QuestionRow] = {}
        for version, form in enumerate(forms, 1):
            self._add(form, version)

    @property
    def rows(self) -> tuple[tables.QuestionRow, ...]:
        return tuple(self._by_wording.values())

    def find(self, version: int, stored_name: str) -> tuple[tables.QuestionRow, int | None]:
        """The row that a stored rating belongs to, and its criterion's number if it has one."""
        if row := self._by_version.get((version, stored_name)):
            return row, None
        checklist, _, number = stored_name.rpartition(".")
        return self._by_version[version, checklist], int(number)

    def _add(self, form: FormDefinition, version: int) -> None:
        taken = {row.name for row in self.rows}
        for asked in form.questions:
            for row in _rows(asked, form, version):
                stored_name, wording = row.name, _as_seen(row, asked, form)
                if row.margin_of:
                    row = replace(row, margin_of=self._by_version[version, asked.name].name)
                earlier = self._by_wording.get(wording)
                if version > 1:  # Only the launch says what is primary: it came before the data.
                    row = replace(row, primary=earlier is not None and earlier.primary)
                if earlier:
                    versions = (*earlier.form_versions, version)
                    row = replace(row, name=earlier.name, form_versions=versions)
                elif stored_name in taken:
                    row = replace(row, name=f"{stored_name}@{version}")
                self._by_wording[wording] = self._by_version[version, stored_name] = row


def _as_seen(row: tables.QuestionRow, asked: Question, form: FormDefinition) -> object:
    """All that could sway a rating or change its meaning. The rules for disputes cannot."""
    shown = (form.show_reasoning, form.show_reference)
    return row.name, row.label, row.type, row.per_criterion, _setting(asked, form), shown


def _setting(asked: Question, form: FormDefinition) -> object:
    # A checklist's options are rows of their own, so a new one leaves the others as they were.
    choices = () if asked.is_checklist else asked.choices
    offered = (choices, asked.graded, asked.cannot_judge, asked.minimum, asked.maximum, asked.unit)
    own = asked.model_dump_json(exclude={*Question.model_fields})  # what only its type has
    after = None
    if asked.when:
        trigger = _trigger(asked.when.question, form)
        after = (trigger.label, _condition(asked, form), _setting(trigger, form))
    return asked.help, asked.about, asked.favourable, offered, own, after


def _rows(asked: Question, form: FormDefinition, version: int) -> Iterator[tables.QuestionRow]:
    per_criterion = asked.takes_criteria
    rated = [asked.as_type("yes_no")] if per_criterion else asked.as_rated()
    for question in rated:
        choices = [o for o in question.choices if not (asked.graded and o.value == "both_bad")]
        low, high = question.minimum, question.maximum
        yield tables.QuestionRow(
            name=question.name,
            label=question.label,
            type=cast(Any, question.reported_as),
            about=question.about,
            options=tuple(tables.Option(o.value, o.label) for o in choices),
            favourable=None if question.favourable == "neither" else question.favourable,
            key=question.key,
            primary=question.primary,
            severe_from=SEVERE_HARM if question.is_harm else None,
            escalate_from=question.escalate_from,
            form_versions=(version,),
            limits=None if low is None or high is None else (low, high),
            unit=question.unit,
            condition=_condition(asked, form),
            margin_of=asked.name if asked.graded and question.has_mean else None,
            per_criterion=per_criterion or asked.each_step,
            per_step=asked.each_step,
            indicator=asked.indicator,
            codes=asked.codes,
        )


def _condition(asked: Question, form: FormDefinition) -> tables.Condition | None:
    if asked.when is None:
        return None
    trigger = _trigger(asked.when.question, form)
    labels = _CONDITION_LABELS | {option.value: option.label for option in trigger.choices}
    responses = tuple(label for value, label in labels.items() if value in asked.when.values)
    return tables.Condition(trigger.label, responses)


def _trigger(name: str, form: FormDefinition) -> Question:
    return next(question for question in form.questions if question.name == name)


def with_options_given(
    questions: Iterable[tables.QuestionRow], snapshot: tables.Snapshot
) -> tuple[tables.QuestionRow, ...]:
    """An exam offers each case's own options, which its form need not list."""
    if not snapshot.analysis.is_exam:
        return tuple(questions)
    rows: tuple[tables.RatingRow | tables.VerdictRow, ...]
    rows = (*snapshot.ratings, *snapshot.unblinded_ratings, *snapshot.verdicts)
    given = grouped({(row.question, str(row.value or tables.CANNOT_JUDGE)) for row in rows})

    def widened(row: tables.QuestionRow) -> tables.QuestionRow:
        more = {*given[row.name]} - {tables.CANNOT_JUDGE, *(option.value for option in row.options)}
        return replace(row, options=(*row.options, *(tables.Option(v, v) for v in sorted(more))))

    return tuple(widened(row) if row.type == "choice" else row for row in questions)
