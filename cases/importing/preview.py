"""What a key holder sees before importing, as plain JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from annotate.wording import counted
from cases.material.answer_file import AnswerFile
from cases.material.fhir.resources import Resource, leaves
from cases.tables.problems import quoted

_SAMPLE_CASES = 3
_SAMPLE_SYSTEMS = 6
_SAMPLE_CHARACTERS = 300
_EXAMPLES = 10
_CASES_WITH_GAPS = 5
_MAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,}")
# Few texts have so many digits close together, and only those need a closer look.
_DIGITS = re.compile(r"[0-9][0-9 .()-]{3,24}[0-9]")
_PHONE = re.compile(
    r"(?<![\w./=-])(?:\+\d{1,3}[ .-]?\(?\d{1,4}\)?(?:[ .-]?\d){6,9}"
    r"|\(\d{2,4}\) ?\d{3,5}[ .-]\d{4}|(?:1-)?\d{3}([.-])\d{3}\1\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})"
    r"(?![\w/-]|\.\d)"
)
_LABELLED_PHONE = re.compile(
    r"\b(?:tel|phone|mobile|cell(?=:)|tel[eé]fono|telefone|m[oó]vil|celular)\b[ .:]{1,3}"
    r"\d(?:[ .-]?\d){6,12}",
    re.IGNORECASE,
)
_RECORD = re.compile(
    r"\b(?:MRN|NHS|NHC|SSN|CPF|DNI|prontu[aá]rio|historia cl[ií]nica|medical record"
    r"|(?:patient|record|hospital|chart) (?:id|no|number))\b(?: (?:no|number|is))*[ .:#º]{0,4}"
    r"[A-Z]{0,3}-?\d(?:[ .-]?\d){4,14}"
    r"|(?<![\w./-])(?:\d{3}-\d{2}-\d{4}|\d{3}\.\d{3}\.\d{3}-\d{2})(?![\w/-])",
    re.IGNORECASE,
)
_NUMBERS = (("record number", _RECORD), ("phone number", _PHONE), ("phone number", _LABELLED_PHONE))
_AROUND = 40  # characters before the digits, where a label would be


def preview_of(file: AnswerFile) -> dict[str, Any]:
    given = Counter(answer.system for answer in file.answers)
    cases = len(file.cases)
    return {
        "cases": cases,
        "answers": len(file.answers),
        "systems": [
            {"name": name, "answers": given[name], "missing": cases - given[name]}
            for name in file.systems
        ],
        "missing": cases * len(file.systems) - len(file.answers),
        "first_missing": _first_missing(file),
        "duplicates": file.duplicates,
        "fields": list(dict.fromkeys(name for case in file.cases for name in case.fields)),
        "samples": _samples(file),
        "notes": list(file.notes),
        "identifiers": identifiers_in(file),
    }


def identifiers_in(file: AnswerFile) -> dict[str, Any]:
    found = (
        f"Case {quoted(case)}, {where}: the {kind} {quoted(text)}"
        for case, where, content in _texts(file)
        for kind, text in likely_identifiers(content)
    )
    examples = list(islice(found, _EXAMPLES))
    count = len(examples) + sum(1 for _ in found)
    warning = (
        f"Text in {counted(count, 'place')} looks like a patient identifier. Annotate does not "
        "de-identify: it removes none, and misses names, dates and addresses."
    )
    return {"count": count, "warning": warning if count else "", "examples": examples}


def identifier_kinds(file: AnswerFile) -> dict[str, int]:
    """How many there are of each kind, which anyone may know."""
    return dict(Counter(kind for *_, text in _texts(file) for kind, _ in likely_identifiers(text)))


def _first_missing(file: AnswerFile) -> list[dict[str, Any]]:
    given = {(answer.case, answer.system) for answer in file.answers}
    gaps = (
        {"case": case.label, "systems": absent}
        for case in file.cases
        if (absent := [name for name in file.systems if (case.label, name) not in given])
    )
    return list(islice(gaps, _CASES_WITH_GAPS))


def _texts(file: AnswerFile) -> Iterator[tuple[str, str, str]]:
    for case in (*file.cases, *file.additions):
        if case.variant_of:
            continue
        yield case.label, "question", case.question
        for part in case.parts:
            yield case.label, "facts or earlier turns", f"{part.label}: {part.markdown}"
        if case.chart:
            yield case.label, "chart", case.chart.text
            yield case.label, "FHIR bundle", "\n".join(_record_texts(case.chart.record))
        for name, value in case.fields.items():
            yield case.label, f"field {quoted(name)}", f"{name.replace('_', ' ')}: {value}"
    for answer in file.answers:
        yield answer.case, "an answer", answer.text


def _record_texts(record: Sequence[Resource]) -> Iterator[str]:
    for resource in record:
        yield from (leaf for leaf in leaves(resource) if isinstance(leaf, str))
        if resource["resourceType"] == "Patient":
            yield from (f"MRN {each.get('value')}" for each in resource.get("identifier", ()))


def _samples(file: AnswerFile) -> list[dict[str, Any]]:
    cases = file.cases[:_SAMPLE_CASES]
    answers: dict[str, list[dict[str, str]]] = {case.label: [] for case in cases}
    for answer in file.answers:
        if answer.case in answers and len(answers[answer.case]) < _SAMPLE_SYSTEMS:
            answers[answer.case].append({"system": answer.system, "text": shortened(answer.text)})
    return [
        {"case": case.label, "question": shortened(case.question), "answers": answers[case.label]}
        for case in cases
    ]


def shortened(text: str, most: int = _SAMPLE_CHARACTERS) -> str:
    """Also without what a database cannot hold, since a sample may come from a faulty cell."""
    start = text[:most].replace("\0", "").encode(errors="replace").decode()
    return f"{start}…" if len(text) > most else start


def likely_identifiers(text: str) -> Iterator[tuple[str, str]]:
    """Each one's kind and text. It finds only the obvious, and removes nothing."""
    if "@" in text:
        yield from (("mail address", found[0]) for found in _MAIL.finditer(text))
    for digits in _DIGITS.finditer(text):
        start, end = max(0, digits.start() - _AROUND), digits.end() + 2
        for kind, pattern in _NUMBERS:
            matches = pattern.finditer(text, start, end)
            if found := next((m for m in matches if m.end() > digits.start()), None):
                yield kind, found[0]
                break
