"""Gives each column its role: from the user's choices, the reader, and then the headers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotate.errors import Refusal
from cases.importing.chart_columns import BESIDE, chart_columns
from cases.importing.choices import CHOOSABLE, choices_for, chosen_roles
from cases.importing.layout import MEANINGS, Layout
from cases.importing.measures import measure_columns
from cases.importing.remarks import remark_columns
from cases.importing.splits import holds_splits
from cases.importing.system_columns import Holds, judge_columns, safe_fields
from cases.material.answer_file import Columns
from cases.tables import cells, headers, limits
from cases.tables.headers import Role
from cases.tables.problems import Unclear, listed, quoted
from cases.tables.table import FileTable, folded
from cases.tables.vocabulary import check_distinct

_LIKELY = (Holds.ANSWERS, Holds.PROBABLY_ANSWERS)
_IN_ANY_LAYOUT = [role for role in MEANINGS if role not in ("system", "answer", "author")]


@dataclass(frozen=True)
class Company:
    """What else is being imported, which can settle what one table leaves open."""

    others: bool = False
    questions_elsewhere: bool = False  # in another table, or in the study
    questions_wanted: bool = False  # by a table that has only ids
    shared_headers: frozenset[str] = frozenset()  # folded; several tables have each
    systems: tuple[str, ...] = ()  # that the study has
    headers_of_questions: frozenset[str] = frozenset()  # of a table that is named for them


def lacks_questions(table: FileTable, columns: Columns) -> bool:
    choices = choices_for(table, columns)
    free = (header for header in table.headers if header not in choices.ignored)
    if choices.question or "question" in table.roles or headers.best_for("question", free):
        return False
    return not (chart_columns(table.headers) and BESIDE.best_for("question", table.headers))


def map_columns(table: FileTable, choices: Columns, company: Company) -> Layout:
    """`choices` are as `choices_for` gives them. Beside answers, nothing is left to find out."""
    chosen = {*chosen_roles(choices).values(), *choices.systems, *choices.fields, *choices.shown}
    free = [h for h in table.headers if h not in {*chosen, *choices.ignored, choices.reference}]
    if chart := chart_columns(free):
        layout = _map_columns(table, _beside_a_chart(choices, free, chart), company)
        if not layout.has_answers:
            ignored = tuple(header for header in layout.ignored if header not in chart)
            return replace(layout, chart=chart, ignored=ignored)
    return _map_columns(table, choices, company)


def _beside_a_chart(choices: Columns, free: Sequence[str], chart: dict[str, str]) -> Columns:
    question, reference = choices.question, choices.reference
    if not (question or headers.best_for("question", free)):
        question = next(iter(BESIDE.best_for("question", free)), None)
    if not (reference or "reference" in map(headers.known_field, free)):
        reference = next(iter(BESIDE.best_for("reference", free)), None)
    ignored = (*choices.ignored, *chart)
    return replace(choices, question=question, reference=reference, ignored=ignored)


def _map_columns(table: FileTable, choices: Columns, company: Company) -> Layout:
    if company.others and headers.names_questions(table.name) and not choices.system:
        choices = replace(choices, answer=None)  # That choice was for the systems' files.
    elif _has_answers_under_the_questions_header(table, choices, company):
        choices = replace(choices, question=None, answer=choices.question)
    roles = chosen_roles(choices)
    set_aside = [*choices.systems, *dict.fromkeys((*choices.fields, *choices.shown))]
    set_aside += [*choices.ignored, *filter(None, [choices.reference])]
    _check_choices(table, choices, [*roles.values(), *set_aside])
    taken = {*roles.values(), *set_aside}
    roles = {role: h for role, h in table.roles.items() if h not in taken} | roles
    set_aside += [header for header in table.spare if header not in taken]
    for role in _IN_ANY_LAYOUT:
        _recognise(table, role, roles, set_aside)
    if "case" not in roles and "custom_id" in _unused(table, roles, set_aside):
        roles["case"] = "custom_id"  # by which a batch's results name their questions
    if "question" not in roles and not ("case" in roles and company.questions_elsewhere):
        if table.roles.keys() >= {"case", "answer"}:
            raise Refusal(
                f"{table.source}: it has answers by id, but not their questions. Add the file of "
                "requests, or a table of questions with the same ids."
            )
        raise _no_column(table, "question")

    free = _unused(table, roles, set_aside)
    if choices.questions_only or (table.only_questions and not (choices.systems or choices.answer)):
        layout = _without_answers(table, roles, free, choices)
    elif not choices.systems and _is_long(roles, free):
        layout = _long_layout(table, roles, set_aside, choices)
    else:
        layout = _layout_by_content(table, roles, set_aside, choices, company)
    layout = _with_lineage(table, layout, choices)
    if choices.reference:
        others = {header: name for header, name in layout.fields.items() if name != "reference"}
        layout = replace(layout, fields=others | {choices.reference: "reference"})
    used = {*layout.roles.values(), *layout.systems, *layout.fields, *layout.measures}
    used.add(layout.patient)
    read = [header for header in layout.fields if headers.known_field(header)]
    check_distinct(table, [*layout.systems, *read])
    return replace(
        layout,
        ignored=tuple(header for header in table.headers if header not in used),
        shown=tuple(header for header in choices.shown if header in layout.fields),
    )


def _has_answers_under_the_questions_header(
    table: FileTable, choices: Columns, company: Company
) -> bool:
    """As where the questions' file and each system's all call their column "text"."""
    if choices.question not in company.headers_of_questions or choices.systems:
        return False
    if choices.answer:
        return choices.answer == choices.question
    others = [header for header in table.headers if header != choices.question]
    verdicts = judge_columns(table, [h for h in others if not headers.role_of(h)]).values()
    return not (headers.best_for("answer", others) or Holds.ANSWERS in verdicts)


def _with_lineage(table: FileTable, layout: Layout, choices: Columns) -> Layout:
    """No guess at the other columns may drop a split, or make a patient's id a subgroup."""
    others = {header for role, header in layout.roles.items() if role != "group"}
    others |= {*layout.systems, *choices.ignored}
    free = [header for header in table.headers if header not in others]
    patients = list(filter(headers.names_a_patient, free))
    fields = {header: name for header, name in layout.fields.items() if header not in patients}
    fields |= {header: "split" for header in free if holds_splits(table, header)}
    group = layout.roles.get("group", "")
    patient = group if group in patients else next(iter(patients), "")
    return replace(layout, fields=fields, patient=patient)


def _check_choices(table: FileTable, choices: Columns, chosen: Sequence[str]) -> None:
    if choices.systems and (choices.system or choices.answer):
        raise Refusal(
            f"{table.source}: a table has either a column for each system, or a row for each "
            "answer with an answer column and a system column. Choose only one kind."
        )
    for header in chosen:
        if chosen.count(header) > 1:
            raise Refusal(f"{table.source}: the choices name the column {quoted(header)} twice.")


def _unused(table: FileTable, roles: dict[Role, str], set_aside: Sequence[str]) -> list[str]:
    used = {*roles.values(), *set_aside}
    return [header for header in table.headers if header not in used]


def _recognise(
    table: FileTable, role: Role, roles: dict[Role, str], set_aside: Sequence[str]
) -> None:
    matches = [] if role in roles else headers.best_for(role, _unused(table, roles, set_aside))
    if len(matches) > 1:
        cause = f"each of the columns {listed(matches)} could hold the {MEANINGS[role]}"
        if role in CHOOSABLE:
            raise Unclear(f"{table.source}: {cause}. Choose one.", role, matches)
        raise Unclear(f"{table.source}: {cause}. Ignore all but one.", "ignored", matches[1:])
    if matches:
        roles[role] = matches[0]


def _no_column(table: FileTable, role: Role) -> Refusal:
    other = " add the file that has the questions," if role == "question" else ""
    return Unclear(
        f"{table.source}: no column is recognised as the {role}. Choose one,{other} "
        f"or add a header row if there is none. The columns are {listed(table.headers)}.",
        role,
    )


def _is_long(roles: dict[Role, str], free: Sequence[str]) -> bool:
    recognised = headers.best_for("system", free) and headers.best_for("answer", free)
    return "system" in roles or "answer" in roles or bool(recognised)


def _long_layout(
    table: FileTable, roles: dict[Role, str], set_aside: Sequence[str], choices: Columns
) -> Layout:
    for role in ("system", "answer", "author"):
        _recognise(table, role, roles, set_aside)
    if "answer" not in roles:
        raise _no_column(table, "answer")
    _take_bare_author_for_the_case(table, roles, set_aside)
    measures = measure_columns(table, _unused(table, roles, set_aside))
    others = _unused(table, roles, [*set_aside, *measures])
    if not choices.case and "case" not in table.roles and _id_numbers_the_rows(table, roles):
        del roles["case"]
    system = "" if "system" in roles else _name_of_only_system(table, choices)
    names = {str(name) for name in table.column(roles.get("system", ""))} or {system}
    one_system = len(names) == 1
    if one_system:
        # No rival's row is there to show that these differ from system to system.
        holds = judge_columns(table, others)
        others = [h for h in others if holds.get(h) not in _LIKELY and not headers.grades(h)]
    telling = sorted(names)[: limits.SYSTEMS]
    fields = safe_fields(table, _with_chosen(others, choices), telling, one_system=one_system)
    return Layout(roles, {}, headers.field_names(fields), (), system=system, measures=measures)


def _name_of_only_system(table: FileTable, choices: Columns) -> str:
    try:
        name = cells.as_name(choices.system_name or headers.system_name(table.name), "system name")
    except Refusal as cause:
        raise Unclear(f"{table.source}: {cause}", "system_name") from cause
    if not name:
        raise Unclear(f"{table.source}: give the system a name.", "system_name")
    return name


def _with_chosen(recognised: Sequence[str], choices: Columns) -> list[str]:
    return list(dict.fromkeys((*recognised, *choices.fields, *choices.shown)))


def _take_bare_author_for_the_case(
    table: FileTable, roles: dict[Role, str], set_aside: Sequence[str]
) -> None:
    """An "author" that cannot be the answer's, since the file is wide or has another for that."""
    bare = filter(headers.may_name_case_authors, _unused(table, roles, set_aside))
    if best := headers.best_for("author", bare):
        roles.setdefault("case_authors", best[0])


def _layout_by_content(
    table: FileTable,
    roles: dict[Role, str],
    set_aside: Sequence[str],
    choices: Columns,
    company: Company,
) -> Layout:
    """Wide, one system's, or questions alone."""
    free = [h for h in _unused(table, roles, set_aside) if not headers.names_an_author(h)]
    _check_system_count(
        table, choices.systems or [h for h in free if not headers.describes_the_case(h)]
    )
    holds = judge_columns(table, [*free, *choices.systems])
    likely = [header for header, verdict in holds.items() if verdict in _LIKELY]
    doubtful = [h for h, verdict in holds.items() if verdict not in (Holds.ANSWERS, Holds.FACTS)]
    # A row for each answer, with one of its two headers unknown, must not pass for a wide file.
    doubtful += [h for h in holds if headers.role_of(h) == "system" and h not in doubtful]
    if not choices.systems and Holds.ANSWERS not in holds.values():
        bare = headers.best_for("answer", holds)
        asks = company.others and "question" in roles
        # Beside the questions, a bare "answer" is the key.
        if not doubtful or (asks and headers.names_questions(table.name) and likely in ([], bare)):
            return _without_answers(table, roles, _unused(table, roles, set_aside), choices)
        is_alone = not (company.others or choices.system_name)
        may_be_key = asks and company.questions_wanted and "case" in roles
        if len(bare) == 1 and likely == bare and not (is_alone or may_be_key):
            return _long_layout(table, roles | {"answer": bare[0]}, set_aside, choices)
    unnamed = [h for h in choices.systems or likely if _names_no_system(h, company)]
    if (
        len(unnamed) == 1
        and len(choices.systems or {*likely, *doubtful}) == 1
        and (choices.systems or not doubtful)
    ):
        aside = [header for header in set_aside if header not in unnamed]
        return _long_layout(table, roles | {"answer": unnamed[0]}, aside, choices)
    if len(unnamed) == 1 and unnamed[0] not in doubtful:
        # If that is the file's one answer, the others are no systems.
        doubtful += [header for header in likely if header not in (*unnamed, *doubtful)]
    remarks = [] if choices.systems else remark_columns(table, likely, company.systems)
    if doubtful and not choices.systems:
        doubtful += [header for header in remarks if header not in doubtful]
        raise Unclear(
            f"{table.source}: it is not clear whether answers are in {listed(doubtful)}. Choose "
            "each system's column or, if each row is one answer, the answer column and any "
            f"system column. The columns are {listed(table.headers)}.",
            "systems",
            [header for header in likely if header not in remarks]
            or [header for header in doubtful if header not in remarks],
        )
    if remarks:
        raise Unclear(
            f"{table.source}: the text in {listed(remarks)} names other columns or systems, as "
            "remarks on the answers do. Leave it out or, if it is answers, choose each system's "
            "column.",
            "ignored",
            [*choices.ignored, *remarks],
        )
    if "author" in roles:
        roles["case_authors"] = roles.pop("author")
    _take_bare_author_for_the_case(table, roles, set_aside)
    picked = set(choices.systems or likely)
    systems = _system_names(table, [header for header in table.headers if header in picked])
    others = [header for header in _describing(holds) if header not in picked]
    fields = safe_fields(table, _with_chosen(others, choices), systems.values())
    return Layout(roles, systems, headers.field_names(fields), ())


def _names_no_system(header: str, company: Company) -> bool:
    """True of "response", and of "raw answer" if every system's file has that."""
    if headers.names_a_model(header) or headers.names_a_source(header):
        return False
    is_shared = headers.says_answer(header) and folded(header) in company.shared_headers
    return is_shared or headers.role_of(header) == "answer"


def _describing(holds: dict[str, Holds]) -> list[str]:
    return [
        header
        for header, verdict in holds.items()
        if verdict is Holds.FACTS or not (verdict in _LIKELY or headers.says_answer(header))
    ]


def _without_answers(
    table: FileTable, roles: dict[Role, str], free: Sequence[str], choices: Columns
) -> Layout:
    if "question" not in roles:
        raise Unclear(
            f"{table.source}: no column of answers or of questions is recognised. Choose one. "
            f"The columns are {listed(table.headers)}.",
            "answer",
        )
    roles = {role: h for role, h in roles.items() if role not in ("system", "answer", "run")}
    _take_bare_author_for_the_case(table, roles, [h for h in table.headers if h not in free])
    # A reader that knows its format has put no answers among the other columns.
    others = free if table.only_questions else _describing(judge_columns(table, free))
    fields = safe_fields(table, _with_chosen(others, choices), ())
    return Layout(roles, {}, headers.field_names(fields), ())


def _id_numbers_the_rows(table: FileTable, roles: dict[Role, str]) -> bool:
    """Whether a plain "id" is the answer's: taken for the case's, it leaves nothing to compare."""
    if not roles.keys() >= {"case", "question"} or not headers.may_number_rows(roles["case"]):
        return False
    ids, questions = ({str(c) for c in table.column(roles[r])} for r in ("case", "question"))
    telling = [roles[role] for role in ("question", "system", "run") if role in roles]
    pairs = {tuple(str(row.cells.get(header)) for header in telling) for row in table.rows}
    return len(ids) == len(table.rows) and len(questions) < len(pairs)


def _check_system_count(table: FileTable, systems: Sequence[str]) -> None:
    if len(systems) > limits.SYSTEMS:
        raise Refusal(
            f"{table.source}: {len(systems):,} columns would be systems; "
            f"the limit is {limits.SYSTEMS:,} systems."
        )


def _system_names(table: FileTable, columns: Sequence[str]) -> dict[str, str]:
    first_with_name: dict[str, str] = {}
    for header in columns:
        name = headers.system_name(header)
        if (first := first_with_name.setdefault(folded(name), header)) != header:
            raise Refusal(
                f"{table.source}: the columns {listed([first, header])} name the same system. "
                "Rename one, or ignore it."
            )
        if len(name) > limits.NAME_CHARACTERS:
            raise Refusal(
                f"{table.source}: the system name {quoted(name)} has {len(name):,} characters; "
                f"the limit is {limits.NAME_CHARACTERS}."
            )
    return {header: headers.system_name(header) for header in columns}
