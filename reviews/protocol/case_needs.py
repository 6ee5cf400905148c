from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.variants import lineage_of
from cases.material.exams.options import key_of, options_of
from cases.models import Study
from cases.tables.vocabulary import spelling_key
from reviews.forms.definition import FormDefinition
from reviews.protocol.document import Protocol

_Case = tuple[str, Sequence[Any], Mapping[str, str]]  # its label, criteria and fields


def named_fields(fields: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """Those that the case has, however its file spelt their headers."""
    given = {spelling_key(header): value for header, value in fields.items()} if names else {}
    return {name: given[spelling_key(name)] for name in names if spelling_key(name) in given}


def check_cases(study: Study, protocol: Protocol) -> None:
    if protocol.form.needs_criteria or protocol.form.case_fields:
        check_needs(protocol.form, study.cases.values_list("label", "criteria", "fields"))
    if protocol.exam.question:
        _check_keys(study)


def _check_keys(study: Study) -> None:
    cases = study.cases.order_by("pk").values_list("label", "question", "reference")
    keys = {label: key_of(key, options_of(question, key)) for label, question, key in cases}
    if unread := [label for label, key in keys.items() if key is None]:
        raise Refusal(
            f"The key names none of the options in {counted(len(unread), 'case')}, such as "
            f"{unread[0]}. Give a letter, a number, the option’s words, true or false, or nothing "
            "for an annulled question."
        )
    if keys and not any(keys.values()):
        raise Refusal("No question has a key. Give it in a column named key or correct answer.")
    if keys and all(lineage_of(label).parent for label in keys):
        raise Refusal(
            "Every question is a variant, so there is no exam to score. For the exam’s own "
            "wording, leave case_variant blank or write “original”."
        )


def check_needs(form: FormDefinition, cases: Iterable[_Case]) -> None:
    """A checklist with nothing on it could never be given a verdict."""
    lacking: dict[str, list[str]] = {}
    for label, criteria, fields in cases:
        found = named_fields(fields, form.case_fields)
        missing = [name for name in form.case_fields if name not in found]
        for name in [""] * (form.needs_criteria and not criteria) + missing:
            lacking.setdefault(name, []).append(label)
    if lacking:
        raise Refusal(" ".join(_describe(name, labels) for name, labels in lacking.items()))


def _describe(field: str, labels: Sequence[str]) -> str:
    some = f"{len(labels):,} of the cases have none, such as {labels[0]}"
    if field:
        return (
            f"The form shows each case's “{field}”, but {some}. Give it in a column of that name."
        )
    return (
        f"The form has a checklist of criteria, but {some}. "
        "Give each case some, in a column named criteria."
    )
