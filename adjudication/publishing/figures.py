"""The report and the ratings, without any case's text or anything that tells who a reviewer is."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from adjudication.casebook.judging import judge_cases
from adjudication.casebook.shapes import JudgedCase
from adjudication.exports.csv_lines import csv_lines
from adjudication.exports.ratings_csv import COLUMNS, in_columns, rating_rows
from adjudication.report import Report, compute_report
from adjudication.report.acceptance.terms import Acceptance
from adjudication.report.evaluations.figures import Evaluation
from adjudication.snapshot.tables import CaseRow, LineageRow, Snapshot, SystemRow
from adjudication.snapshot.withholding import WITHHELD, without_text_of
from cases.importing.splits import HIDDEN
from cases.tables.table import tidy_name
from cases.tables.vocabulary import spelling_key

REASONS, PROMPTS = "reasons", "prompts"
# When someone worked, and in which specialty or language, may tell who they are.
_TELLING = ("submitted_at", "seconds", "place_in_sitting", "specialty_matched", "language_matched")


class PublicFigures:
    def __init__(
        self,
        snapshot: Snapshot,
        published: Collection[str],
        columns: Collection[str],
        texts: Collection[str],
    ) -> None:
        """Only `published` cases keep their ids, since an id may be a patient's."""
        tables = snapshot.answers, snapshot.other_answers, snapshot.criteria
        labels = {row.case for rows in tables for row in rows}
        if snapshot.design and snapshot.design.round:
            labels |= {row.case for row in snapshot.design.round.cases}
        labels |= set(snapshot.exam.keys if snapshot.exam else ())
        self._names = {
            label: label if label in published else f"unpublished-{number}"
            for number, label in enumerate(sorted(labels), 1)
        } | {row.case: HIDDEN for row in snapshot.lineage if row.split == HIDDEN}
        snapshot = _only_what_was_chosen(snapshot, columns, texts)
        self._snapshot = replace(
            without_text_of(snapshot, labels),  # Reviewers' own words go with it.
            has_hidden_text=False,
            study=replace(snapshot.study, rules_listed=()),  # A rule may remove a person's name.
            disclosures=tuple(
                replace(row, reason=WITHHELD) if row.kind == "emergency" else row
                for row in snapshot.disclosures
            ),
            reviewers=_without("excluded_because", snapshot.reviewers),
        )

    def report(self) -> Report:
        report, names = compute_report(self._snapshot), self._names
        contested, safety = report.contested, report.safety
        harms = []
        for harm in safety.questions:
            findings = (replace(f, case=names[f.case], material=None) for f in harm.findings)
            harms.append(replace(harm, findings=tuple(findings)))
        return replace(
            report,
            evaluations=tuple(_with_questions_named(each, names) for each in report.evaluations),
            acceptance=report.acceptance and _with_cases_named(report.acceptance, names),
            safety=replace(safety, questions=tuple(harms)),
            contested=replace(
                contested,
                cases=tuple(replace(row, case=names[row.case]) for row in contested.cases),
                criteria=tuple(replace(row, case=names[row.case]) for row in contested.criteria),
            ),
        )

    def cases(self, labels: Iterable[str], published: Collection[str]) -> dict[str, JudgedCase]:
        """The `published` among the study's `labels`, the most telling first."""
        judged = judge_cases(self._snapshot, labels).cases
        return {case.label: case for case in judged if case.label in published}

    def systems(self) -> list[SystemRow]:
        return sorted(self._snapshot.systems, key=lambda row: row.name)

    def rating_lines(self) -> Iterator[str]:
        rows = (
            row | dict.fromkeys(_TELLING) | {"case": name}
            for row in rating_rows([self._snapshot])
            if (name := self._names[str(row["case"])]) != HIDDEN
        )
        return csv_lines(COLUMNS, map(in_columns, rows))


def _only_what_was_chosen(
    snapshot: Snapshot, columns: Collection[str], texts: Collection[str]
) -> Snapshot:
    kept = {*map(spelling_key, columns)}
    fields = {
        row.case: {name: value for name, value in row.fields.items() if spelling_key(name) in kept}
        for row in snapshot.cases
    }
    snapshot = replace(
        snapshot,
        cases=tuple(CaseRow(case, own) for case, own in fields.items() if own),
        lineage=tuple(
            _with_origin_among(fields.get(row.case, {}), row) for row in snapshot.lineage
        ),
    )
    if PROMPTS not in texts:
        systems, judges = _without("prompt", snapshot.systems), _without("prompt", snapshot.judges)
        snapshot = replace(snapshot, systems=systems, judges=judges)
    if REASONS not in texts:
        history = snapshot.history
        snapshot = replace(
            snapshot,
            study=_without("early_lock_reason", [snapshot.study])[0],
            amendments=_without("reason", snapshot.amendments),
            disclosures=_without("reason", snapshot.disclosures),
            history=replace(
                history,
                unlocks=_without("reason", history.unlocks),
                withdrawals=_without("reason", history.withdrawals),
            ),
        )
    return snapshot


def _with_origin_among(fields: Mapping[str, str], row: LineageRow) -> LineageRow:
    """Its source and version came from columns, like any other field."""
    chosen = {*map(tidy_name, fields.values())}
    source, version = (each if each in chosen else "" for each in (row.source, row.version))
    return replace(row, source=source, version=version)


def _without(column: str, rows: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(replace(row, **{column: getattr(row, column) and WITHHELD}) for row in rows)


def _with_cases_named(acceptance: Acceptance, names: Mapping[str, str]) -> Acceptance:
    changes = acceptance.changes
    changes = replace(changes, new_harm=tuple(names[case] for case in changes.new_harm))
    if found := changes.round:
        watched = tuple(replace(each, case=names[each.case]) for each in found.watched)
        changes = replace(changes, round=replace(found, watched=watched))
    return replace(acceptance, changes=changes)


def _with_questions_named(section: Evaluation, names: Mapping[str, str]) -> Evaluation:
    """An exam's explorer gives each question's key, so a hidden one has no row."""
    tables = []
    for table in section.tables:
        if (section.name, table.name) == ("exam", "questions"):
            rows = (row | {"question": names[str(row["question"])]} for row in table.rows)
            table = replace(table, rows=[row for row in rows if row["question"] != HIDDEN])
        tables.append(table)
    return replace(section, tables=tuple(tables))
