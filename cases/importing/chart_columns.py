"""Finds the columns that hold what a case keeps back for an encounter."""

import re
from collections.abc import Iterable

from cases.tables.vocabulary import Vocabulary

# The first rank can mean nothing else. A "history" or an "exam" alone is an ordinary field.
_PARTS = Vocabulary(
    {
        "story": (
            "patientstory patientsstory patientactor hiddenstory relatopaciente",
            "story history patienthistory patientinfo historia historiapaciente anamnesis anamnese",
        ),
        "examination": (
            "hiddenexamination",
            "examination exam examinationfindings examfindings physicalexamination physicalexam"
            " physicalexaminationfindings exploracion exploracionfisica examenfisico examefisico",
        ),
        "tests": (
            "hiddentests",
            "tests testresults investigations labs labresults imaging pruebas resultadospruebas"
            " exames resultadosexames examescomplementares pruebascomplementarias",
        ),
        "record": ("fhir fhirbundle fhirrecord fhirfile bundlefhir", "bundle"),
        "value": ("", "expectedvalue expectedvalues sol valoresperado"),
        "tolerance": ("", "tolerance tolerancia"),
        "write": ("", "expectedwrite expectedwrites expectedorder expectedorders"),
    }
)
_OF_A_TASK = ("value", "tolerance", "write")
_OF_ONE_ENTRY = re.compile(
    r"(?:(test|lab|prueba|exame)|exam|examination|exploraci[oó]n)\s*:\s*(\S.*)",
    re.IGNORECASE | re.DOTALL,
)
# Beside a chart, these say which column is the question, and which the reference.
BESIDE = Vocabulary(
    {
        "question": "opening objective objectivefordoctor presentation presentingcomplaint"
        " chiefcomplaint task motivoconsulta queixaprincipal",
        "reference": (
            "correctdiagnosis finaldiagnosis truediagnosis referencediagnosis diagnosticofinal",
            "diagnosis diagnostico",
        ),
    }
)


def part_of(header: str) -> str | None:
    if found := _OF_ONE_ENTRY.fullmatch(header):
        return "tests" if found[1] else "examination"
    return _PARTS.role_of(header)


def entry_named_by(header: str) -> str:
    """The test of a column such as "Test: Troponin"."""
    return found[2] if (found := _OF_ONE_ENTRY.fullmatch(header)) else ""


def chart_columns(headers: Iterable[str]) -> dict[str, str]:
    """Each one's part, by header. None unless the headers leave no doubt that there is a chart."""
    parts = {header: part for header in headers if (part := part_of(header))}
    if "record" not in parts.values():
        parts = {header: part for header, part in parts.items() if part not in _OF_A_TASK}
    ranks = [found[1] if (found := _PARTS.match(header)) else 0 for header in parts]
    return parts if 0 in ranks or len(set(parts.values())) > 1 else {}
