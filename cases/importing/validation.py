"""Turns mapped tables into cases and answers, or lists everything that is wrong with them."""

from collections import Counter
from collections.abc import Sequence

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing import runs, variants
from cases.importing.answer_register import AnswerRegister
from cases.importing.case_register import CaseRegister
from cases.importing.layout import Mapped
from cases.importing.splits import describe_splits
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.material.fhir.resources import SEARCHED
from cases.tables import limits
from cases.tables.problems import Problems, listed, quoted, refuse_together
from cases.tables.table import Row


def validate(tables: Sequence[Mapped], known: Sequence[CaseRow] = ()) -> AnswerFile:
    cases, answers = CaseRegister(known), AnswerRegister()
    wanted: set[str] = set()  # A question set's cases stay, answered or not.
    refusals = []
    # First those that tie ids to questions, since the others refer to one or the other.
    for mapped in sorted(tables, key=_turn):
        try:
            labels = _register(mapped, cases, answers)
            wanted |= set() if mapped.layout.has_answers else labels
        except Refusal as refusal:
            refusals.append(refusal)
    refuse_together(refusals)
    if not answers.texts and (empty := [t for t in tables if t.layout.has_answers]):
        raise Refusal(f"{empty[0].table.source}: every answer is empty.")
    return _assemble(tables, cases, answers, wanted)


def _turn(mapped: Mapped) -> tuple[bool, bool, bool]:
    roles = mapped.layout.roles
    return "question" not in roles, "case" not in roles, mapped.layout.has_answers


def _register(mapped: Mapped, cases: CaseRegister, answers: AnswerRegister) -> set[str]:
    problems = Problems(mapped.table.source)
    cases.begin(mapped)
    answers.begin(mapped)
    labels = set()
    roles = mapped.layout.roles
    made_up = set(mapped.table.roles.values())  # by the reader of a tool's format

    def refuse(row: Row, header: str, cause: Refusal) -> None:
        problems.add(row.place, str(cause), "" if header in made_up else header)

    for row in mapped.table.rows:
        try:
            case, asked = cases.add(row)
            run = cases.run_of(row)
        except Refusal as cause:
            refuse(row, cases.column, cause)
            continue
        try:
            given = answers.given_in(row)
        except Refusal as cause:
            refuse(row, roles["system"], cause)
            continue
        labels.add(case)
        if len(answers.systems) > limits.SYSTEMS:
            cause_of_end = f"one system too many; the limit is {limits.SYSTEMS:,} systems."
            problems.add(row.place, cause_of_end)
            break
        for system, header in given:
            try:
                answers.add((case, system, run), row.cells.get(header, ""), row.place, asked)
            except Refusal as cause:
                refuse(row, header, cause)
                continue
            answers.add_measures((case, system, run), row)
            try:
                answers.add_author((case, system, run), row)
            except Refusal as cause:
                refuse(row, roles["author"], cause)
    problems.refuse_if_any()
    return labels


def _assemble(
    tables: Sequence[Mapped], register: CaseRegister, answers: AnswerRegister, wanted: set[str]
) -> AnswerFile:
    numbers = runs.number_runs(answers.texts)
    runs_of = {label: {1} for label in wanted}
    for (label, _, _), number in numbers.items():
        runs_of.setdefault(label, set()).add(number)
    all_cases = register.cases()
    cases = tuple(
        runs.variant(case, run) for case in all_cases for run in sorted(runs_of.get(case.label, ()))
    )
    _check_variants(tables[0].table.source, cases)
    rows = tuple(
        AnswerRow(
            runs.label_for(key[0], numbers[key]),
            key[1],
            text,
            answers.authors.get(key, ""),
            answers.parts[key],
            answers.measures.get(key, ()),
        )
        for key, text in answers.texts.items()
    )
    given = Counter(row.system for row in rows)
    systems = tuple(system for system in answers.systems.values() if given[system])
    used = {name for case in cases for name in case.fields}
    left_out = {
        "Cases": [case.label for case in all_cases if case.label not in runs_of],
        "Systems": [system for system in answers.systems.values() if not given[system]],
    }
    notes = [
        *(
            f"{mapped.table.source}: {note}" if len(tables) > 1 else note
            for mapped in tables
            for note in _describe_table(mapped, used, register.varying_fields)
        ),
        *(
            f"{what} left out because they have no answer: {listed(names)}."
            for what, names in left_out.items()
            if names
        ),
        f"In all: {counted(len(cases), 'case')} and {counted(len(rows), 'answer')}"
        + (f", by {listed(systems)}." if systems else "."),
        *register.asides.describe("questions"),
        *answers.describe(),
        *_describe_charts(cases),
        *_describe_runs(cases),
        *_describe_variants(cases),
        *describe_splits(cases),
        *_describe_missing({system: len(cases) - given[system] for system in systems}),
    ]
    return AnswerFile(cases, rows, systems, tuple(notes), answers.repeats)


def _check_variants(source: str, cases: Sequence[CaseRow]) -> None:
    for label, count in Counter(case.label for case in cases).items():
        if count > 1 or len(label) > limits.NAME_CHARACTERS:
            raise Refusal(
                f"{source}: a variant or later run needs the case id {quoted(label)}, which is "
                "taken or too long. Give its case another id."
            )


def _describe_table(mapped: Mapped, used: set[str], varying: dict[str, str]) -> list[str]:
    fields = mapped.layout.fields
    kept = [header for header, name in fields.items() if name in used]
    empty = [header for header, name in fields.items() if name not in used and name not in varying]
    lists = {
        "The reference answer": [header for header in kept if fields[header] == "reference"],
        "Columns kept as case fields": kept,
        "Columns ignored": [*mapped.layout.ignored, *empty],
    }
    return [
        *mapped.table.notes,
        *mapped.layout.describe(),
        *(f"{title}: {listed(names)}." for title, names in lists.items() if names),
        *(
            f"The column {quoted(header)} is ignored: it varies within a case, "
            f"first on {varying[name]}."
            for header, name in fields.items()
            if name in varying
        ),
        *(
            f"The column {quoted(header)} is the field {quoted(fields[header])}."
            for header in kept
            if fields[header] != header.lower()
        ),
    ]


def _describe_charts(cases: Sequence[CaseRow]) -> list[str]:
    if not (charts := [case.chart for case in cases if case.chart and not case.variant_of]):
        return []
    held = (
        counted(sum(len(chart.examination) for chart in charts), "examination finding"),
        counted(sum(len(chart.tests) for chart in charts), "test result"),
    )
    findings = f", with {' and '.join(held)}" * any(c.examination or c.tests for c in charts)
    notes = [f"To work up: {counted(len(charts), 'case')}{findings}."]
    if tasks := [chart for chart in charts if chart.record]:
        notes.append(
            f"With a FHIR bundle: {counted(len(tasks), 'case')}. "
            f"With an expected value or write: {sum(bool(task.expected) for task in tasks):,}. "
            f"Only these resources are kept: {', '.join(SEARCHED)}."
        )
    return notes


def _describe_runs(cases: Sequence[CaseRow]) -> list[str]:
    if not (later := [case.label for case in cases if case.variant_of]):
        return []
    return [
        f"Later runs make {counted(len(later), 'more case')}, such as {quoted(later[0])}. "
        "Answers are compared only within a run, and a case's runs are resampled together."
    ]


def _describe_variants(cases: Sequence[CaseRow]) -> list[str]:
    parents = {case.label: variants.lineage_of(case.label).parent for case in cases}
    if not (labels := [label for label, parent in parents.items() if parent]):
        return []
    orphans = [label for label, parent in parents.items() if parent and parent.label not in parents]
    notes = [
        f"Variants and masking levels make {counted(len(labels), 'case')}, such as "
        f"{quoted(labels[0])}. Each is compared with its parent, and resampled with it."
    ]
    if orphans:
        notes.append(
            f"These have no parent in the file: {listed(orphans)}. Unless the study has it, they "
            "are compared with nothing. A parent has a blank or “original” variant, and level 0."
        )
    return notes


def _describe_missing(missing: dict[str, int]) -> list[str]:
    total = sum(missing.values())
    shares = [f"{count:,} from {quoted(system)}" for system, count in missing.items() if count]
    verb = "is" if total == 1 else "are"
    return [f"{counted(total, 'answer')} {verb} missing: {', '.join(shares)}."] if total else []
